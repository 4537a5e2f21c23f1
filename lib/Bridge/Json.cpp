#include "Bridge/Json.h"

#include <llvm/Support/JSON.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/IR/Builders.h>

using namespace mlir;
namespace json = llvm::json;

static Attribute attributeOf(Builder &builder, const json::Value &value) {
  if (const json::Object *object = value.getAsObject()) {
    NamedAttrList members;
    for (const auto &[key, member] : *object)
      members.append(StringRef(key).empty() ? "\"\"" : StringRef(key),
                     attributeOf(builder, member));
    return members.getDictionary(builder.getContext());
  }
  if (const json::Array *array = value.getAsArray())
    return builder.getArrayAttr(llvm::map_to_vector(
        *array, [&](const json::Value &item) { return attributeOf(builder, item); }));
  if (auto string = value.getAsString())
    return builder.getStringAttr(*string);
  if (auto integer = value.getAsInteger())
    return builder.getI64IntegerAttr(*integer);
  if (auto number = value.getAsNumber())
    return builder.getF64FloatAttr(*number);
  if (auto flag = value.getAsBoolean())
    return builder.getBoolAttr(*flag);
  return builder.getUnitAttr();
}

MlirAttribute bridgeParseJson(MlirContext context, MlirStringRef text, ::Error *error) {
  llvm::Expected<json::Value> value = json::parse(unwrap(text));
  if (!value) {
    errorSet(error, "%s", llvm::toString(value.takeError()).c_str());
    return {nullptr};
  }
  Builder builder(unwrap(context));
  return wrap(attributeOf(builder, *value));
}

void bridgeAppendJsonString(Text *json, const char *string) {
  std::string quoted;
  llvm::raw_string_ostream(quoted)
      << json::Value(json::isUTF8(string) ? string : json::fixUTF8(string));
  textAppend(json, quoted.data(), quoted.size());
}
