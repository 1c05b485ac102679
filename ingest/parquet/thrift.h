#ifndef PLAYSHARE_INGEST_PARQUET_THRIFT_H
#define PLAYSHARE_INGEST_PARQUET_THRIFT_H

#include "base/buffer.h"

/* Thrift's compact protocol, in which Parquet writes its footer and its pages' headers. */

enum { PS_THRIFT_FIELDS = 20 };

/* Zeroed for a field that is absent. */
typedef struct {
    bool found;
    int64_t number; /* An integer or a flag, or a list's length. */
    ps_slice bytes; /* A string, a struct, or a list's items. */
} ps_thrift_field;

/* By id. Higher ones are passed over. */
typedef struct {
    ps_thrift_field at[PS_THRIFT_FIELDS];
} ps_thrift_struct;

/* Takes one struct off `rest`. False if it is malformed, or does not end there. */
bool ps_thrift_take(ps_slice *rest, ps_thrift_struct *fields);
/* The struct that a field holds; without any field if it holds none. */
ps_thrift_struct ps_thrift_inner(ps_thrift_field field);

/* These two also serve Parquet's own encodings. */
bool ps_take_varint(ps_slice *rest, uint64_t *value);
static inline uint64_t ps_unzigzag(uint64_t value) {
    return value >> 1 ^ -(value & 1);
}

#endif
