// The generated bindings, which would free an export's answer. Here it may be a literal.

#include <stdlib.h>

#pragma clang diagnostic ignored "-Wmissing-prototypes"
#pragma clang diagnostic ignored "-Wall"
#define free(memory) ((void)(memory))
#include "../generated/wit.c"

// It ties the bindings to a description of the whole world. `hookwell build` adds one of the part that is used.
void __component_type_object_force_link_wit(void) {}
