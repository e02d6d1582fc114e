// JSON, with Saltus's choices written by name and absent values as null.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "saltus/choices.h"
#include "saltus/message.h"

template <>
struct nlohmann::adl_serializer<saltus::Message> {
  static void to_json(json& value, const std::string& text) { value = text; }
  static void from_json(const json& value, saltus::Message& text) {
    text = value.get<std::string>();
  }
};

template <saltus::Choice T>
struct nlohmann::adl_serializer<T> {
  template <class Json>
  static void to_json(Json& json, T value) {
    json = saltus::name_of(value);
  }
  template <class Json>
  static void from_json(const Json& json, T& value) {
    value = saltus::choice_named<T>(json.template get<std::string>());
  }
};

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  template <class Json>
  static void to_json(Json& json, const std::optional<T>& value) {
    json = value ? Json(*value) : Json();
  }
  template <class Json>
  static void from_json(const Json& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.template get<T>());
  }
};

namespace saltus {

using Json = nlohmann::json;

}  // namespace saltus
