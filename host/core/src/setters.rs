//! A builder's setters and a struct's defaults, each as a table.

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

/// Declares a struct with each field's default beside it. `Self::DEFAULTS` has them all.
#[doc(hidden)]
#[macro_export]
macro_rules! with_defaults {
    ($(#[$about:meta])* $seen:vis struct $name:ident {
        $($(#[$doc:meta])* $field_seen:vis $field:ident: $type:ty = $value:expr,)+
    }) => {
        $(#[$about])* $seen struct $name { $($(#[$doc])* $field_seen $field: $type,)+ }

        impl $name {
            pub(crate) const DEFAULTS: Self = Self { $($field: $value,)+ };
        }
    };
}
