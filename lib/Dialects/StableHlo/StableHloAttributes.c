// Nobody has verified these attributes, so a reader takes any text.
#include "Dialects/StableHlo/StableHloAttributes.h"

#include "Support/Checked.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// Text.

static const char *skipSpaces(const char *text) { return text + strspn(text, " \t\r\n"); }

// Reads the first bracketed list in the text, which may be null. Returns what follows it, or null.
static const char *readNextList(const char *text, Shape *list) {
  const char *at = text ? strchr(text, '[') : NULL;
  *list = (Shape){0};
  if (at && *skipSpaces(at + 1) == ']')
    return skipSpaces(at + 1) + 1;
  while (at && (*at == '[' || *at == ',') && list->rank < MAX_RANK) {
    at = skipSpaces(at + 1);
    char *end = (char *)at + 1;
    if (!isalnum((unsigned char)*at))
      return NULL;
    list->dims[list->rank] = isdigit((unsigned char)*at) ? strtoll(at, &end, 10) : HLO_LETTER(*at);
    ++list->rank;
    at = skipSpaces(end);
    if (*at == ']')
      return at + 1;
  }
  return NULL;
}

// What follows `name =`. Null if there is no such field.
static const char *findField(const Text *text, const char *name) {
  const char *at = strstr(textString(text), name);
  if (!at)
    return NULL;
  at = skipSpaces(at + strlen(name));
  return *at == '=' ? skipSpaces(at + 1) : at;
}

bool readHloListField(const Text *text, const char *name, Shape *list) {
  const char *value = findField(text, name);
  *list = (Shape){0};
  return !value || (*value == '[' && readNextList(value, list));
}

bool readHloNumberField(const Text *text, const char *name, int64_t *number) {
  const char *value = findField(text, name);
  char *end = NULL;
  *number = value ? strtoll(value, &end, 10) : 0;
  return !value || end != value;
}

bool readHloLayouts(MlirOperation op, HloLayouts *layouts) {
  Text text = attrText(op, "dimension_numbers");
  const char *rest = strstr(textString(&text), "conv<");
  rest = readNextList(rest, &layouts->input);
  rest = readNextList(rest, &layouts->weight);
  bool isRead = readNextList(rest, &layouts->output) != NULL;
  textFree(&text);
  return isRead && layouts->input.rank == layouts->weight.rank &&
         layouts->input.rank == layouts->output.rank;
}

int axisInLayout(const Shape *layout, int64_t entry) {
  int found = NO_AXIS;
  for (int axis = 0; axis < layout->rank; ++axis) {
    if (layout->dims[axis] != entry)
      continue;
    if (found != NO_AXIS)
      return NO_AXIS;
    found = axis;
  }
  return found;
}

// Windows.

// Those that a reduction and a convolution do not share.
typedef struct WindowNames {
  const char *sizes, *baseDilations, *dilations;
} WindowNames;

static WindowNames windowNamesOf(MlirOperation op) {
  if (opIs(op, "stablehlo.reduce_window"))
    return (WindowNames){.sizes = "window_dimensions",
                         .baseDilations = "base_dilations",
                         .dilations = "window_dilations"};
  return (WindowNames){.baseDilations = "lhs_dilation", .dilations = "rhs_dilation"};
}

static bool holdsPositives(const Shape *list, int count) {
  for (int i = 0; i < list->rank; ++i)
    if (list->dims[i] < 1)
      return false;
  return list->rank == count;
}

bool isHloWindowOfRank(const HloWindow *window, int rank) {
  return holdsPositives(&window->sizes, rank) && holdsPositives(&window->strides, rank) &&
         holdsPositives(&window->baseDilations, rank) && holdsPositives(&window->dilations, rank) &&
         window->padding.rank == 2 * rank;
}

bool readHloWindow(MlirOperation op, int rank, HloWindow *window) {
  WindowNames names = windowNamesOf(op);
  Shape ones = shapeFilled(rank, 1);
  *window = (HloWindow){.sizes = ones,
                        .strides = ones,
                        .baseDilations = ones,
                        .dilations = ones,
                        .padding = shapeFilled((int)minInt(2 * (int64_t)rank, MAX_RANK), 0)};
  if (names.sizes && (!hasAttr(op, names.sizes) || !readList(op, names.sizes, &window->sizes)))
    return false;
  return readList(op, "window_strides", &window->strides) &&
         readList(op, names.baseDilations, &window->baseDilations) &&
         readList(op, names.dilations, &window->dilations) &&
         readList(op, "padding", &window->padding) && isHloWindowOfRank(window, rank);
}

void writeHloWindow(MlirOperation op, const HloWindow *window) {
  MlirContext context = mlirOperationGetContext(op);
  WindowNames names = windowNamesOf(op);
  if (names.sizes)
    setAttr(op, names.sizes, listAttr(context, &window->sizes));
  setAttr(op, "window_strides", listAttr(context, &window->strides));
  setAttr(op, names.baseDilations, listAttr(context, &window->baseDilations));
  setAttr(op, names.dilations, listAttr(context, &window->dilations));
  const Shape *padding = &window->padding;
  MlirType pairs = tensorType(context, DTYPE_I64, &SHAPE(padding->rank / 2, 2));
  setAttr(op, "padding", mlirDenseElementsAttrInt64Get(pairs, padding->rank, padding->dims));
}
