#include <regex>
#include <string>

#include "bindings.hpp"

namespace unichain::python {
namespace {

/// The library's messages name flags, where Python has keyword arguments.
std::string in_python_terms(std::string message) {
  static const std::vector<std::pair<std::regex, std::string>> terms{
      {std::regex("--(normalize|force|minimize|rates|exact|search|prove|critic|sup)\\b"),
       "$1=True"},
      {std::regex("--const (\\w+)=X"), "constants={\"$1\": X}"},
      {std::regex("--const\\b"), "constants"},
      {std::regex("--constraint '([^']*)'"), "constraints=[\"$1\"]"},
      {std::regex("--constraint\\b"), "constraints"},
      {std::regex("--set (\\w+)=X"), "settings={\"$1\": X}"},
      {std::regex("--set\\b"), "settings"},
      {std::regex("--per-(event|time) (\\w+)"), "per_$1=\"$2\""},
      {std::regex("--per-(event|time)\\b"), "per_$1"},
      {std::regex("--(reward|initial|per|discount|theta|policy|claim|vary|points)\\b"), "`$1`"}};
  for (const auto& [flag, argument] : terms) message = std::regex_replace(message, flag, argument);
  return message;
}

template <class Error>
void register_error(py::module_& module, const char* name, PyObject* base) {
  static const py::handle type = py::exception<Error>(module, name, base).release();
  py::register_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const Error& error) {
      PyErr_SetString(type.ptr(), in_python_terms(error.what()).c_str());
    }
  });
}

}  // namespace
}  // namespace unichain::python

PYBIND11_MODULE(_core, module) {
  using namespace unichain;
  python::register_error<InputError>(module, "InputError", PyExc_ValueError);
  python::register_error<InfeasibleError>(module, "InfeasibleError", PyExc_ValueError);
  python::register_error<NumericalError>(module, "NumericalError", PyExc_ArithmeticError);
  python::register_error<OutputError>(module, "OutputError", PyExc_OSError);
  module.attr("version") = version();
  module.def("in_python_terms", &python::in_python_terms);
  pybind11::module_::import("atexit").attr("register")(
      pybind11::cpp_function(&python::stop_running_calls));
  python::bind_models(module);
  python::bind_extensions(module);
  python::bind_commands(module);
}
