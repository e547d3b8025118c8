//! The setters of a builder, as a table.

/// Each row, `name(argument: Type) => field = value;`, becomes a public function that sets the field of a builder.
macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident($argument:ident: $type:ty) => $($field:ident).+ = $value:expr;)+) => {
        $($(#[$doc])* pub fn $name(mut self, $argument: $type) -> Self {
            self.$($field).+ = $value;
            self
        })+
    };
}
pub(crate) use setters;
