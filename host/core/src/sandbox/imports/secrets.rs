//! The `secrets` import.

use super::call::check_size;
use super::{Answer, Data};
use crate::sandbox::bindings::imported::secrets;

impl secrets::Host for Data {
    fn in_file(&mut self, path: String) -> Answer<Vec<String>> {
        check_size(&path).and_then(|()| self.count_lookup())?;
        self.answer(self.call.secret_keys(&path))
    }

    fn in_environment(&mut self) -> Answer<Vec<String>> {
        self.answer(self.call.secret_variables())
    }
}
