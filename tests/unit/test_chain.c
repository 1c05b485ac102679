#include "base/program.h"
#include "chain/contract/abi.h"
#include "chain/signing/transaction.h"
#include "tests/support/unit.h"

TEST(the_example_of_eip_155_is_refused_for_its_value_and_any_cut_for_its_form) {
    ps_buffer raw = {0};
    ps_transaction transaction;
    assert_true(ps_hex_parse(ps_slice_of("0xf86c098504a817c80082520894353535353535353535353535353535353535353"
                                         "5880de0b6b3a76400008025a028ef61340bd939bc"
                                         "2195fe537567866003e1a15d3c71ff63e1590620aa636276a067cbe9d8997f761ae"
                                         "cb703304b3800ccf555c9f3dc64214b297fb1966a3b6d83"),
                             &raw));
    assert_string_equal(ps_transaction_decode(ps_buffer_slice(&raw), &transaction), "it carries a value");
    for (size_t size = 0; size < raw.size; size++)
        assert_contains(ps_transaction_decode((ps_slice){raw.data, size}, &transaction), "is not a signed");
    ps_buffer_free(&raw);
}

TEST(a_panic_is_explained_without_an_abi) {
    ps_buffer data = {0}, text = {0};
    ps_add_selector(&data, "Panic(uint256)");
    ps_add_word_u64(&data, 0x11);
    ps_abi_explain_revert(&(ps_abi){0}, ps_buffer_slice(&data), &text);
    assert_string_equal(text.data, "Panic(17), an arithmetic overflow");
    ps_buffer_free(&data);
    ps_buffer_free(&text);
}

TEST(a_program_gets_its_words_unexpanded) {
    ps_buffer output = {0};
    ps_error error;
    assert_int_equal(ps_program_run((ps_program){"printf [%s] $HOME 'a  b' \"\"", 60}, "*", ps_slice_of(""),
                                    &output, &error),
                     PS_OK);
    assert_int_equal(ps_program_run((ps_program){"cat", 60}, NULL, ps_slice_of("input"), &output, &error),
                     PS_OK);
    assert_string_equal(output.data, "[$HOME][a  b][][*]input");
    assert_int_equal(ps_program_run((ps_program){"yes", 60}, NULL, ps_slice_of(""), &output, &error),
                     PS_LATER);
    ps_buffer_free(&output);
}

RUN_TESTS(CASE(the_example_of_eip_155_is_refused_for_its_value_and_any_cut_for_its_form),
          CASE(a_panic_is_explained_without_an_abi), CASE(a_program_gets_its_words_unexpanded))
