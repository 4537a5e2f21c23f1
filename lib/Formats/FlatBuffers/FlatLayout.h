// The FlatBuffers encoding, after "FlatBuffer Internals" in that project's manual. Numbers are
// little-endian, and aligned to their own size.
//
//   file        a reference to the root table, then an identifier of four letters
//   reference   u32: the distance forward from itself to a table, a vector or a string
//   table       i32: the distance back to its vtable; then its fields, each a scalar or a reference
//   vtable      u16 its own size, u16 the table's size, then for each slot u16 the field's place in
//               the table, or zero if the field is absent
//   vector      u32 count, then the elements, which are scalars or references
//   string      a vector of bytes, then a zero byte
//
// A schema numbers the fields of a table from 0. Those numbers are the slots. A root table with the
// byte 7 in slot 1 and nothing in slot 0 is:
//
//   offset  0   u32 16  "ABCD"      the root is at 16
//   offset  8   u16 8, 5, 0, 4      the vtable: 8 bytes, for a table of 5, with slot 1 at 4
//   offset 16   i32 8   u8 7        the table
#ifndef PRECAST_FORMATS_FLATBUFFERS_FLATLAYOUT_H
#define PRECAST_FORMATS_FLATBUFFERS_FLATLAYOUT_H

#include <stddef.h>
#include <stdint.h>

enum {
  FLAT_WORD = 4, // the size of a reference, a count, and a table's distance to its vtable
  FLAT_MAX_SIZE = INT32_MAX,

  // Places in the file.
  FLAT_ROOT_AT = 0,
  FLAT_IDENTIFIER_AT = FLAT_WORD,
  FLAT_IDENTIFIER_SIZE = 4,

  // Places in a vtable.
  VTABLE_ENTRY = 2,
  VTABLE_TABLE_SIZE_AT = VTABLE_ENTRY,
  VTABLE_SLOTS_AT = 2 * VTABLE_ENTRY,
};

static inline size_t vtableSlotAt(size_t slot) { return VTABLE_SLOTS_AT + slot * VTABLE_ENTRY; }

#endif
