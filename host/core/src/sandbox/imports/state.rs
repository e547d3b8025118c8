//! The `state` import.

use super::{Answer, Data, error};
use crate::call::Call;
use crate::sandbox::bindings::imported::{state, types};
use crate::state::{State, StateError};

fn scoped<'a>(call: &'a Call, scope: &str) -> Answer<State<'a>> {
    scope.parse().map(|scope| call.state(scope)).map_err(|unknown| error("invalid", unknown))
}

impl From<StateError> for types::Error {
    fn from(cause: StateError) -> Self {
        error(cause.code(), cause)
    }
}

impl state::Host for Data {
    async fn get(&mut self, scope: String, key: String) -> Answer<Option<Vec<u8>>> {
        Ok(scoped(&self.call, &scope)?.get(&key).await?)
    }

    async fn set(&mut self, scope: String, key: String, value: Vec<u8>) -> Answer<()> {
        Ok(scoped(&self.call, &scope)?.set(&key, &value).await?)
    }

    async fn delete(&mut self, scope: String, key: String) -> Answer<()> {
        Ok(scoped(&self.call, &scope)?.delete(&key).await?)
    }

    async fn list_keys(&mut self, scope: String, prefix: String) -> Answer<Vec<String>> {
        Ok(scoped(&self.call, &scope)?.keys(&prefix).await?)
    }

    async fn compare_and_swap(
        &mut self,
        scope: String,
        key: String,
        expected: Option<Vec<u8>>,
        value: Option<Vec<u8>>,
    ) -> Answer<bool> {
        Ok(scoped(&self.call, &scope)?.compare_and_swap(&key, expected.as_deref(), value.as_deref()).await?)
    }
}
