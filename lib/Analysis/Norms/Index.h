// Which element of a tensor is meant, in terms of variables that count from zero.
//
// Along each axis, the position is a number whose digits are parts of variables. So a reshape only
// groups the digits anew, and a transpose or a broadcast picks among the groups. With the variables
// n < 2 and c < 6:
//
//   [2, 6]      at [n, c]
//   [2, 3, 2]   at [n, c / 2, c % 2]    is the same element before a reshape
//   [6, 2]      at [n c / 2, c % 2]     likewise; the first position has two digits
#ifndef PRECAST_ANALYSIS_NORMS_INDEX_H
#define PRECAST_ANALYSIS_NORMS_INDEX_H

#include "Dialects/Descriptions.h"

// variable / stride % size. No digit has a size of one, and none overlaps another of its index.
typedef struct Digit {
  int variable;
  int axis;
  int64_t stride;
  int64_t size; // may be DYNAMIC, but only in a variable's highest digit
} Digit;

enum { MOST_DIGITS = MAX_RANK + 8 };

typedef struct Index {
  Shape shape;
  int count;
  Digit digits[MOST_DIGITS]; // in row-major order
  // The variables before this one may be dynamic ones that a broadcast has left out. Such a loop
  // may never run, so it does not show that the element is met.
  int firstSure;
} Index;

// Variable i runs along axis i. False if the shape is empty.
bool indexEveryElement(const Shape *shape, Index *index);

// As the source of an axis: a variable of its own runs along it. NO_AXIS suits only a size of one.
enum { NEW_VARIABLE = -2 };

// Axis i of `shape` takes the position along axis sources[i] of `from`, unless its size is one.
// New variables are numbered from `*nextVariable`. False if sizes differ or a source repeats.
bool indexPickAxes(const Index *from, const Shape *shape, const Shape *sources, int *nextVariable,
                   Index *to);
// False if the shapes cut across each other's digits, or leave open where a dynamic one goes.
bool indexReshape(const Index *from, const Shape *shape, Index *to);

// How an index lies in the set of elements that another runs over. Both fields are sets of the
// first MAX_RANK variables, and a variable that a reshape has cut in two may be in both.
typedef struct Overlap {
  AxisSet within;  // a digit of these moves the element within the set
  AxisSet between; // a digit of these moves it to another set
} Overlap;

// Whether `one` is among the elements that `many` gives as its variables from `firstFree` on take
// all their values. The two must have one shape.
bool indexIsAmong(const Index *one, const Index *many, int firstFree, Overlap *overlap);

// As the first free variable: there is none.
enum { NO_FREE_VARIABLE = INT32_MAX };

// Of the first variables, which have these sizes, the static ones that lack no digit in the index.
AxisSet indexWholeVariables(const Index *index, const Shape *sizes);

// How many elements the index gives as its variables from `firstFree` on take all their values;
// infinite if that is dynamic.
double indexCountValues(const Index *index, int firstFree);

#endif
