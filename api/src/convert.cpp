#include "unichain/api/convert.hpp"

#include <filesystem>
#include <string>

#include "unichain/support/text.hpp"

namespace unichain::api {

ConvertResult convert(const ConvertRequest& request, const Registries& registries,
                      const Control& control) {
  const OpenedModel opened = open_problem(request.model, registries, control);
  std::error_code missing;
  if (std::filesystem::equivalent(request.model.model, request.out, missing))
    throw InputError(request.out.string() +
                     " is the model that is being read; write to another name");
  ConvertResult result{write_problem(*opened.problem, request.out, registries.formats)};
  for (const std::string& warning : result.warnings) control.warn(warning);
  result.warnings.insert(result.warnings.begin(), opened.warnings.begin(), opened.warnings.end());
  return result;
}

Record document_of(const ConvertResult& result) {
  Record document{{"files", result.files}, {"flags", result.flags}, {"warnings", result.warnings}};
  for (const std::filesystem::path& file : result.files)
    document.push_back(unnamed("Wrote " + file.string()));
  std::string flags;
  for (const std::string& word : result.flags) flags += " " + shell_word(word);
  if (!flags.empty()) document.push_back(unnamed("Read it back with:" + flags));
  return document;
}

}  // namespace unichain::api
