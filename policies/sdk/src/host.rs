use crate::{
    line::Line,
    object::{RawChange, RawObject, Reference},
    resource::Api,
    stop::Unknown,
    time::Time,
};

/// What an evaluation asks of its host: the real one through the WIT imports, or the test host.
pub(crate) trait Host {
    fn get(&self, api: &Api, namespace: Option<&str>, name: &str, fresh: bool) -> Result<Option<RawObject>, Unknown>;
    fn select(&self, api: &Api, namespace: Option<&str>, labels: &str, fresh: bool) -> Result<Vec<RawObject>, Unknown>;
    fn select_by_condition(
        &self,
        api: &Api,
        namespace: Option<&str>,
        any: &[(&str, &str)],
    ) -> Result<Vec<RawObject>, Unknown>;
    fn select_by_field(
        &self,
        api: &Api,
        namespace: Option<&str>,
        path: &str,
        value: &str,
    ) -> Result<Vec<RawObject>, Unknown>;
    fn unchanged_since(&self, object: &Reference, path: &str) -> Option<Time>;
    fn changes(&self, api: &Api) -> Vec<RawChange>;
    fn is_complete(&self, api: &Api) -> bool;
    fn lines(&self) -> Vec<Line>;
    fn parameter(&self, name: &str) -> Option<String>;
    fn is_covered(&self, rule: &str) -> bool;
    fn log(&self, line: &str);

    #[cfg(feature = "prepared")]
    fn stored_object(&self) -> Option<RawObject> {
        None
    }

    #[cfg(feature = "prepared")]
    fn request_json(&self) -> Option<String> {
        None
    }
}
