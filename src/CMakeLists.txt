# Evidence flows one way through these layers. docs/architecture.md describes them.
culprit_layer(base USES lib::absl lib::re2 Threads::Threads)
target_compile_definitions(base PUBLIC FMT_HEADER_ONLY)
culprit_layer(input USES base lib::archive lib::utfcpp)
culprit_layer(model USES base)
culprit_layer(formats USES input model)
