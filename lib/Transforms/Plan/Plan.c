// Reads and writes a plan as JSON:
//
//   {"version": 1, "layers": [
//     {"name": "layers.0.up", "type": "f16", "weight": "i4", "group": 32}
//   ]}
//
// A key that is not known is an error, since it is most likely a slip that would be ignored.
#include "Transforms/Plan/Plan.h"

#include "Bridge/Json.h"
#include "Support/File.h"
#include "Transforms/Options.h"

#include <inttypes.h>
#include <string.h>

enum { VERSION = 1 };

static MlirAttribute memberOf(MlirAttribute object, const char *key) {
  return mlirDictionaryAttrGetElementByName(object, stringRef(key));
}

// `keys` has a space before and after each.
static bool checkKeys(MlirAttribute object, const char *keys, Error *error) {
  if (!mlirAttributeIsADictionary(object))
    return FAIL(error, "an object is expected, with the keys%s", keys);
  for (intptr_t i = 0; i < mlirDictionaryAttrGetNumElements(object); ++i) {
    const char *key = mlirIdentifierStr(mlirDictionaryAttrGetElement(object, i).name).data;
    const char *found = strchr(key, ' ') ? NULL : strstr(keys, key);
    if (!found || found[-1] != ' ' || found[strlen(key)] != ' ')
      return FAIL(error, "the key '%s' is not one of:%s", key, keys);
  }
  return true;
}

// A number is given as its digits. The word stays empty if the key is absent.
static bool readWord(MlirAttribute object, const char *key, Text *word, Error *error) {
  MlirAttribute value = memberOf(object, key);
  int64_t number;
  if (!value.ptr || mlirAttributeIsAUnit(value))
    return true;
  if (mlirAttributeIsAString(value))
    textFormat(word, "%s", mlirStringAttrGetValue(value).data);
  else if (!mlirAttributeIsABool(value) && integerOfAttr(value, &number))
    textFormat(word, "%" PRId64, number);
  return word->length > 0 || FAIL(error, "'%s' must be a word or a whole number", key);
}

static bool readType(MlirAttribute object, const char *key, DTypeSet allowed, DType *dtype,
                     Error *error) {
  Text word = {0};
  bool isRead = readWord(object, key, &word, error) &&
                (!word.length || parseType(word.data, allowed, dtype, error) ||
                 FAIL(error, "'%s': %s", key, error->message));
  textFree(&word);
  return isRead;
}

static bool readGroup(MlirAttribute object, int64_t *group, Error *error) {
  Text word = {0};
  bool isRead = readWord(object, "group", &word, error);
  OptionValue value = {.items = &(const char *){word.data}, .count = 1};
  if (isRead && word.length && !parseGroup(value, group, error))
    isRead = FAIL(error, "'group': %s", error->message);
  textFree(&word);
  return isRead;
}

static bool readLayer(MlirAttribute object, PlannedLayer *layer, Error *error) {
  *layer = (PlannedLayer){.weight.group = DEFAULT_GROUP};
  if (!checkKeys(object, " name type weight group ", error))
    return false;
  MlirAttribute name = memberOf(object, "name");
  if (!name.ptr || !mlirAttributeIsAString(name))
    return FAIL(error, "it needs a 'name', as a string");
  layer->name = mlirIdentifierGet(mlirAttributeGetContext(name), mlirStringAttrGetValue(name));
  return readType(object, "type", LAYER_TYPES, &layer->type, error) &&
         readType(object, "weight", STORED_DTYPES | ONLY(F32), &layer->weight.dtype, error) &&
         readGroup(object, &layer->weight.group, error);
}

// The version comes first, since a later one may have other keys.
static bool readPlan(MlirAttribute root, Plan *plan, Error *error) {
  MlirAttribute given = mlirAttributeIsADictionary(root) ? memberOf(root, "version") : NO_ATTR;
  int64_t version;
  if (!given.ptr || mlirAttributeIsABool(given) || !integerOfAttr(given, &version))
    return FAIL(error, "a plan is an object with \"version\": %d", VERSION);
  if (version != VERSION)
    return FAIL(error, "the plan has version %" PRId64 ", and this Precast reads version %d",
                version, VERSION);
  if (!checkKeys(root, " version layers ", error))
    return false;
  MlirAttribute layers = memberOf(root, "layers");
  if (!layers.ptr || !mlirAttributeIsAArray(layers))
    return FAIL(error, "a plan needs an array of 'layers'");
  for (intptr_t i = 0; i < mlirArrayAttrGetNumElements(layers); ++i) {
    PlannedLayer layer;
    if (!readLayer(mlirArrayAttrGetElement(layers, i), &layer, error))
      return FAIL(error, "layers[%" PRIdPTR "]%s%s: %s", i, layer.name.ptr ? ", " : "",
                  layer.name.ptr ? plannedName(&layer) : "", error->message);
    if (!VECTOR_PUSH(&plan->layers, layer))
      return outOfMemory(error);
  }
  return true;
}

// The library's parser recurses, and a plan is three levels deep.
static bool checkDepth(MlirStringRef text, Error *error) {
  enum { DEEPEST = 100 };
  int depth = 0;
  bool isInString = false;
  for (size_t i = 0; i < text.length && depth <= DEEPEST; ++i) {
    char next = text.data[i];
    if (isInString && next == '\\')
      ++i;
    else if (next == '"')
      isInString = !isInString;
    else if (!isInString)
      depth += (next == '[' || next == '{') - (next == ']' || next == '}');
  }
  return depth <= DEEPEST || FAIL(error, "its brackets nest deeper than %d", DEEPEST);
}

bool planRead(MlirContext context, const char *path, Plan *plan, Error *error) {
  static const char UTF8_MARK[] = "\xEF\xBB\xBF";
  *plan = (Plan){0};
  Buffer *file = fileRead(path, error);
  if (!file)
    return false;
  size_t skipped =
      file->size >= strlen(UTF8_MARK) && memcmp(file->data, UTF8_MARK, strlen(UTF8_MARK)) == 0
          ? strlen(UTF8_MARK)
          : 0;
  MlirStringRef text =
      mlirStringRefCreate((const char *)file->data + skipped, file->size - skipped);
  MlirAttribute root = checkDepth(text, error) ? bridgeParseJson(context, text, error) : NO_ATTR;
  bufferRelease(file);
  return (root.ptr && readPlan(root, plan, error)) || FAIL(error, "%s: %s", path, error->message);
}

static void appendLayer(const PlannedLayer *layer, Text *json) {
  Encoding weight = layer->weight;
  textFormat(json, "{\"name\": ");
  bridgeAppendJsonString(json, plannedName(layer));
  textFormat(json, ", \"type\": \"%s\"", dtypeName(layer->type ? layer->type : DTYPE_F32));
  if (weight.dtype)
    textFormat(json, ", \"weight\": \"%s\"", dtypeName(weight.dtype));
  if (dtypeIn(weight.dtype, LEVEL_DTYPES) && weight.group == WHOLE_CHANNEL)
    textFormat(json, ", \"group\": \"channel\"");
  else if (dtypeIn(weight.dtype, LEVEL_DTYPES))
    textFormat(json, ", \"group\": %" PRId64, weight.group);
  textFormat(json, "}");
}

// A line for each layer, so that it is easy to edit and to compare.
void planAppendJson(const Plan *plan, Text *json) {
  textFormat(json, "{\n  \"version\": %d,\n  \"layers\": [", VERSION);
  FOR_EACH (const PlannedLayer, layer, &plan->layers) {
    textFormat(json, "%s\n    ", layer == plan->layers.items ? "" : ",");
    appendLayer(layer, json);
  }
  textFormat(json, "\n  ]\n}\n");
}
