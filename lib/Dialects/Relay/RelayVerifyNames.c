// Checks a relay op's attributes against a table of the names that it takes, because a misspelt
// attribute would silently leave its default in force. A name with a dot, such as `precast.keep`,
// belongs to someone else, and any op may have it.
#include "Dialects/Relay/RelayVerify.h"

#include "Support/Checked.h"

#include <string.h>

// Both are lists with ", " between their words.
typedef struct KnownAttributes {
  const char *ops, *attributes;
} KnownAttributes;

#define CONVOLUTION_ATTRIBUTES                                                                     \
  "strides, padding, dilation, groups, data_layout, kernel_layout, out_layout, acc_type, "         \
  "channels, kernel_size, out_dtype"
#define POOL_ATTRIBUTES "pool_size, strides, padding, dilation, layout, out_layout, ceil_mode"

// An op that is not here takes none. Some, such as `units` and `dtype`, are Relay's way to say what
// the types say here.
static const KnownAttributes KNOWN[] = {
    {.ops = "const", .attributes = "value"},
    {.ops = "cast, shape_of", .attributes = "dtype"},
    {.ops = "batch_norm, layer_norm, instance_norm", .attributes = "axis, epsilon, center, scale"},
    {.ops = "group_norm", .attributes = "num_groups, axis, epsilon, center, scale"},
    {.ops = "l2_normalize", .attributes = "eps, axis"},
    {.ops = "dropout", .attributes = "rate"},
    {.ops = "softmax, pack, concatenate, bias_add", .attributes = "axis"},
    {.ops = "reshape", .attributes = "newshape, allowzero"},
    {.ops = "expand_dims", .attributes = "axis, num_newaxis"},
    {.ops = "transpose", .attributes = "axes"},
    {.ops = "conv2d", .attributes = CONVOLUTION_ATTRIBUTES},
    {.ops = "conv2d_transpose", .attributes = CONVOLUTION_ATTRIBUTES ", output_padding"},
    {.ops = "dense", .attributes = "acc_type, units, out_dtype"},
    {.ops = "max_pool2d", .attributes = POOL_ATTRIBUTES},
    {.ops = "avg_pool2d", .attributes = POOL_ATTRIBUTES ", count_include_pad, acc_type"},
    {.ops = "sum, mean", .attributes = "axis, keepdims, exclude, acc_type"},
    {.ops = "all, any", .attributes = "axis, keepdims, exclude"},
    {.ops = "topk", .attributes = "k, axis, is_ascend, dtype, ret_type"},
    {.ops = "bucketize", .attributes = "right"},
    {.ops = "non_max_suppression", .attributes = "iou_threshold"},
};

static bool isListed(const char *list, const char *word) {
  while (*list) {
    size_t length = strcspn(list, ",");
    if (length == strlen(word) && strncmp(list, word, length) == 0)
      return true;
    list += length;
    list += strspn(list, ", ");
  }
  return false;
}

static const char *attributesOf(const OpInfo *info) {
  const char *shortName = info->name + strlen("relay.");
  for (size_t i = 0; i < COUNT_OF(KNOWN); ++i)
    if (isListed(KNOWN[i].ops, shortName))
      return KNOWN[i].attributes;
  return "";
}

bool verifyRelayAttributeNames(const Check *check) {
  const char *known = attributesOf(check->info);
  for (intptr_t i = 0; i < mlirOperationGetNumAttributes(check->op); ++i) {
    const char *name = mlirIdentifierStr(mlirOperationGetAttribute(check->op, i).name).data;
    if (!strchr(name, '.') && !isListed(known, name))
      return FAIL(check->error, "has no attribute '%s'; it takes %s", name,
                  *known ? known : "none");
  }
  return true;
}
