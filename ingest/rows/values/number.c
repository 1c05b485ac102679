#include "ingest/rows/values/number.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

/* The digits of a number, and the marks between them. */
typedef struct {
    int count;
    char marks[PS_NUMBER_MAX_DIGITS];
    int digits_before[PS_NUMBER_MAX_DIGITS];
} marking;

/* The length of the mark that `text` starts with, or 0. Spaces of any width and apostrophes are ' '. */
static size_t read_mark(ps_slice text, char *mark) {
    static const char *const spaces[] = {" ", "'", "\xC2\xA0", "\xE2\x80\xAF"};
    *mark = text.data[0];
    if (*mark == '.' || *mark == ',')
        return 1;
    *mark = ' ';
    for (size_t i = 0; i < PS_COUNT(spaces); i++)
        if (ps_slice_starts(text, spaces[i]))
            return strlen(spaces[i]);
    return 0;
}

static bool read_mantissa(ps_slice *text, ps_number *number, marking *found) {
    for (size_t size; text->size; *text = ps_slice_from(*text, size)) {
        if (number->count == PS_NUMBER_MAX_DIGITS || found->count == PS_NUMBER_MAX_DIGITS)
            return false;
        size = 1;
        if (ps_is_digit(text->data[0])) {
            number->digits[number->count++] = text->data[0];
            continue;
        }
        size = read_mark(*text, &found->marks[found->count]);
        if (size == 0)
            break;
        found->digits_before[found->count++] = number->count;
    }
    number->digits[number->count] = '\0';
    return number->count > 0;
}

/* Whether the first `count` marks split the first `whole_digits` digits into thousands. */
static bool groups_thousands(const ps_number *number, const marking *found, int count, int whole_digits) {
    for (int i = 0; i < count; i++)
        if (found->marks[i] != found->marks[0] || found->digits_before[i] != whole_digits - 3 * (count - i))
            return false;
    return count == 0 ||
           (found->digits_before[0] >= 1 && found->digits_before[0] <= 3 && number->digits[0] != '0');
}

static ps_reading place_point(ps_number *number, const marking *found, ps_decimal_mark mark) {
    number->point = number->count;
    if (found->count == 0)
        return PS_READ;
    int last = found->count - 1;
    char last_mark = found->marks[last];
    bool as_fraction = last_mark != ' ' && (last == 0 || last_mark != found->marks[0]) &&
                       groups_thousands(number, found, last, found->digits_before[last]);
    bool as_group = !number->scientific && groups_thousands(number, found, found->count, number->count);
    if (as_fraction && as_group) {
        if (mark == PS_DECIMAL_UNKNOWN || (mark == PS_DECIMAL_LIKELY_POINT && last_mark == ','))
            return PS_AMBIGUOUS;
        as_fraction = last_mark == (mark == PS_DECIMAL_COMMA ? ',' : '.');
    }
    if (as_fraction)
        number->point = found->digits_before[last];
    return as_fraction || as_group ? PS_READ : PS_UNREADABLE;
}

static bool take_sign(ps_slice *text) {
    bool negative = text->size && text->data[0] == '-';
    if (negative || (text->size && text->data[0] == '+'))
        *text = ps_slice_from(*text, 1);
    return negative;
}

ps_reading ps_number_parse(ps_slice text, ps_decimal_mark mark, ps_number *number) {
    marking found;
    found.count = number->count = 0;
    bool negative = take_sign(&text), negative_exponent = false;
    if (!read_mantissa(&text, number, &found))
        return PS_UNREADABLE;
    uint64_t exponent = 0;
    number->scientific = text.size > 0;
    if (number->scientific) {
        bool has_letter = (text.data[0] | 0x20) == 'e';
        text = ps_slice_from(text, 1);
        negative_exponent = take_sign(&text);
        if (!has_letter || !ps_parse_u64(text, &exponent) || exponent > 999)
            return PS_UNREADABLE;
    }
    ps_reading reading = place_point(number, &found, mark);
    number->point += negative_exponent ? -(int)exponent : (int)exponent;
    number->negative = negative && strspn(number->digits, "0") < (size_t)number->count;
    return reading;
}

bool ps_number_is_whole(const ps_number *number) {
    for (int i = PS_MAX(number->point, 0); i < number->count; i++)
        if (number->digits[i] != '0')
            return false;
    return true;
}

static int digit_at(const ps_number *number, int place) {
    return place >= 0 && place < number->count ? number->digits[place] - '0' : 0;
}

int64_t ps_number_scaled(const ps_number *number, int factor, int shift) {
    int point = number->point - shift, carry = 0;
    /* Long multiplication, of which only the carry out of the fraction is kept. */
    for (int place = number->count - 1; place >= point; place--)
        carry = (digit_at(number, place) * factor + carry) / 10;
    int64_t value = 0;
    for (int place = 0; place < point; place++)
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, digit_at(number, place) * factor, &value))
            return INT64_MAX;
    return __builtin_add_overflow(value, carry, &value) ? INT64_MAX : value;
}

ps_reading ps_game_id_parse(ps_slice text, ps_decimal_mark mark, uint32_t *id) {
    ps_number number;
    ps_reading reading = ps_number_parse(text, mark, &number);
    if (reading != PS_READ)
        return reading;
    int64_t value = ps_number_scaled(&number, 1, 0);
    *id = (uint32_t)value;
    /* An exponent that reaches past the digits means that some were rounded away. */
    return number.negative || number.point > number.count || !ps_number_is_whole(&number) ||
                   value > UINT32_MAX
               ? PS_UNREADABLE
               : PS_READ;
}
