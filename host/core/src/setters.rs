//! The setters of a builder, as a table.

/// Each row, `name(arguments) => change;`, becomes a public function that makes the change and returns the builder.
/// The table starts with `self;`, as its rows could not name a `self` that was declared here.
macro_rules! setters {
    ($self:ident; $($(#[$doc:meta])* $name:ident($($argument:ident: $type:ty),*) => $change:expr;)+) => {
        $($(#[$doc])* pub fn $name(mut $self, $($argument: $type),*) -> Self {
            $change;
            $self
        })+
    };
}
pub(crate) use setters;
