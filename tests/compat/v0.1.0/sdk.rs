//! The public items of the `plimsoll-sdk` crate in 0.1.0. Most of this is checked by compiling it.

use std::{
    collections::BTreeMap,
    fmt::{Debug, Display},
    ops::Deref,
    panic::{RefUnwindSafe, UnwindSafe},
    str::FromStr,
    time::Duration,
};

use plimsoll_sdk::{
    Api, AuditEntry, Cause, Context, Filter, Finding, Fix, LogLine, Object, Occasion, Operation, Outcome, Parameter,
    Policy, Reference, Related, Request, Requests, Resource, Result, Rule, Severity, Step, Stop, Table, Time, Unknown,
    meta::{self, Condition, Conditions, Metadata},
    spoken,
    testing::Scenario,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

type Str = &'static str;
type Strs = &'static [&'static str];
type Handler<T> = fn(&T, &mut Context) -> Result;

/// It derives nothing else, so that a new bound on `Resource` fails to compile.
#[derive(Deserialize)]
struct Node {
    #[serde(default)]
    broken: bool,
}

impl Resource for Node {
    const API: Api = Api::cluster("", "Node", "nodes").versions(&["v1"]).fields(&["/broken"]);
}

// These are `const fn`s.
const _: Api = Api::namespaced("", "Pod", "pods").in_namespace("shop").labelled("app=web");
const _: Str = Rule::new("a/b", Severity::Note, "").documented("").off_by_default().may_deny().name();
const _: Parameter = Parameter::new("a", "").or("b");
const _: i64 = Time::from_micros(1).micros();

implements!(Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static =>
    Api, AuditEntry, Cause, Condition, Conditions, Filter, Finding, Fix, LogLine, Metadata, Object<Value>, Occasion,
    Operation, Outcome, Parameter, Reference, Related, Request<Value>, Requests, Rule, Severity, Step, Stop, Table, Time,
    Unknown);
implements!(Unpin + 'static => Policy, Scenario);
implements!(Copy => Api, Cause, Occasion, Operation, Parameter, Rule, Severity, Time);
implements!(Clone => Filter, Object<Value>, Requests);
implements!(Clone + PartialEq => Condition, Conditions, Finding, Fix, Metadata, Outcome, Related, Step, Table);
implements!(Clone + Eq => Cause, Occasion, Operation, Stop, Unknown);
implements!(Clone + Ord => Reference, Severity, Time);
implements!(Default => Condition, Conditions, Filter, LogLine, Metadata, Occasion, Outcome, Reference);
implements!(Display => Reference, Time, Unknown);
implements!(Serialize => Condition, Conditions, Reference, Time);
implements!(DeserializeOwned => Condition, Conditions, LogLine, Metadata, Reference, Time);
implements!(Deref<Target = Node> => Object<Node>);
implements!(FromStr<Err = String> => Time);
implements!(From<Unknown> => Stop);
implements!(From<Value> => AuditEntry);

exhaustive!(Cause { NotCollected = 0, NotSynced = 1, Forbidden = 2, NotServed = 3, Failed = 4 });
exhaustive!(Occasion {
    Seen = 0,
    Changed = 1,
    Deleted = 2,
    DependencyChanged = 3,
    Recheck = 4,
    EndOfInput = 5,
    Admission = 6,
    Normalize = 7,
    Log = 8,
    Audit = 9,
});
exhaustive!(Operation { Create = 0, Update = 1, Delete = 2 });
exhaustive!(Severity { Note = 0, Warning = 1, Error = 2 });
const _: fn(Stop) -> String = |(Stop::Undecided(text) | Stop::Failed(text))| text;
const _: [fn(String) -> Stop; 2] = [Stop::Undecided, Stop::Failed];

constructible!(Condition {
    r#type: String,
    status: String,
    reason: String,
    message: String,
    last_transition_time: Option<Time>,
    observed_generation: Option<i64>,
});
const _: fn(Vec<Condition>) -> Conditions = Conditions;
constructible!(Fix { description: String, patches: Vec<(Reference, Value)> });
constructible!(Metadata {
    uid: Option<String>,
    resource_version: Option<String>,
    generation: Option<i64>,
    creation_timestamp: Option<Time>,
    deletion_timestamp: Option<Time>,
    labels: BTreeMap<String, String>,
    annotations: BTreeMap<String, String>,
});
constructible!(Reference { api_version: String, kind: String, namespace: Option<String>, name: String });
constructible!(Related { object: Reference, path: String, label: String });
constructible!(Step { when: String, what: String, at_fault: bool });
constructible!(Table { title: String, columns: Vec<String>, rows: Vec<Vec<String>>, marked: Vec<u32> });
constructible!(Unknown { cause: Cause, message: String });

fields!(AuditEntry { verb: String, user: String, subresource: String, code: u16, dry_run: bool, event: Value });
fields!(Finding {
    rule: Str,
    key: String,
    severity: Severity,
    message: String,
    about: Option<Reference>,
    path: Option<String>,
    label: String,
    related: Vec<Related>,
    notes: Vec<String>,
    help: Vec<String>,
    data: Value,
    tables: Vec<Table>,
    timeline: Vec<Step>,
    extent: u32,
    happened: bool,
    denies: bool,
    fixes: Vec<Fix>,
});
fields!(LogLine { message: String, fields: BTreeMap<String, String> });
fields!(Outcome {
    findings: Vec<Finding>,
    withdrawn: Vec<(Str, String)>,
    undecided: Vec<(Option<Str>, String)>,
    recheck: Option<Duration>,
    normal_form: Option<(Value, Vec<Table>)>,
    failure: Option<String>,
});
fields!(Request<Node> {
    operation: Operation,
    object: Object<Node>,
    old: Option<Object<Node>>,
    user: String,
    groups: Vec<String>,
    dry_run: bool,
});

const _: fn(Result) -> std::result::Result<(), Stop> = |result| result;
const _: fn(Result<u8, Unknown>) -> std::result::Result<u8, Unknown> = |result| result;
const _: [fn(&str) -> String; 2] = [meta::escape, meta::quote];
const _: fn(Duration) -> String = spoken;

const _: [fn(Str, Str, Str) -> Api; 2] = [Api::cluster, Api::namespaced];
const _: [fn(Api, Strs) -> Api; 2] = [Api::versions, Api::fields];
const _: [fn(Api, Str) -> Api; 2] = [Api::in_namespace, Api::labelled];
const _: fn(&Api, Option<&str>, &str) -> Reference = Api::reference;
const _: fn(&AuditEntry) -> bool = AuditEntry::succeeded;
const _: [fn(&Condition) -> bool; 2] = [Condition::is_true, Condition::is_false];
const _: for<'a> fn(&'a Conditions, &str) -> Option<&'a Condition> = Conditions::get;
const _: for<'a> fn(&'a Conditions, &str) -> Option<(usize, &'a Condition)> = Conditions::find;
const _: [fn(&Conditions, &str) -> bool; 2] = [Conditions::is_true, Conditions::is_false];
const _: fn() -> Filter = Filter::new;
const _: [fn(Filter, Str, Strs) -> Filter; 3] = [Filter::is, Filter::is_not, Filter::was];
const _: fn(Filter, Str) -> Filter = Filter::changed;
const _: fn(Finding, Severity) -> Finding = Finding::severity;
const _: fn(Finding, &Reference) -> Finding = Finding::about;
const _: fn(Finding, Value) -> Finding = Finding::data;
const _: fn(Finding, Table) -> Finding = Finding::table;
const _: fn(Finding, usize) -> Finding = Finding::extent;
const _: [fn(Finding) -> Finding; 2] = [Finding::happened, Finding::deny];
const _: fn(Finding, Fix) -> Finding = Finding::fix;
const _: fn(Fix, &Reference, Value) -> Fix = Fix::patch;
const _: [for<'a> fn(&'a Metadata, &str) -> Option<&'a str>; 2] = [Metadata::label, Metadata::annotation];
const _: fn(&Outcome) -> Vec<Str> = Outcome::rules;
const _: fn(&Outcome) -> bool = Outcome::is_clean;
const _: fn(Str, Str) -> Parameter = Parameter::new;
const _: fn(Parameter, Str) -> Parameter = Parameter::or;
const _: fn(Str, Str, Str) -> Policy = Policy::new;
const _: fn(Policy, Rule) -> Policy = Policy::rule;
const _: fn(Policy, Parameter) -> Policy = Policy::parameter;
const _: fn(Policy, fn(&mut Context) -> Result) -> Policy = Policy::survey;
const _: fn(Policy, Duration) -> Policy = Policy::coalesce;
const _: fn(&'static [Operation]) -> Requests = Requests::to;
const _: fn(Requests, Str) -> Requests = Requests::subresource;
const _: fn(Requests, Filter) -> Requests = Requests::only;
const _: fn(Str, Severity, Str) -> Rule = Rule::new;
const _: fn(Rule, Str) -> Rule = Rule::documented;
const _: fn(Time, Time) -> Duration = Time::since;

const _: fn(Policy) -> Scenario = Scenario::new;
const _: fn(&mut Scenario, Value) -> &mut Scenario = Scenario::given;
const _: [fn(&mut Scenario) -> &mut Scenario; 5] =
    [Scenario::excerpts, Scenario::live, Scenario::guessed_order, Scenario::covered, Scenario::gap];
const _: for<'a> fn(&'a mut Scenario, &str, &str) -> &'a mut Scenario = Scenario::set;
const _: fn(&mut Scenario, Time) -> &mut Scenario = Scenario::at;
const _: fn(&mut Scenario, Duration) -> &mut Scenario = Scenario::wait;
const _: [fn(&mut Scenario, Value) -> Outcome; 3] = [Scenario::judge, Scenario::create, Scenario::delete];
const _: fn(&mut Scenario, Occasion, &Value) -> Outcome = Scenario::again;
const _: fn(&mut Scenario) -> Outcome = Scenario::survey;
const _: fn(&mut Scenario, Operation, &str, &str, Value) -> Outcome = Scenario::admit;
const _: fn(&mut Scenario, Reference, &str, Value) -> Outcome = Scenario::log;
const _: fn(&mut Scenario, Reference, Value) -> Outcome = Scenario::audit;

// A generic function is used from one with its released bounds, which fails to compile if they become narrower.

fn _object<T>() {
    let _: fn(&Object<T>) -> &Reference = Object::reference;
    let _: [fn(&Object<T>) -> &str; 2] = [Object::name, Object::json];
    let _: fn(&Object<T>) -> Option<&str> = Object::namespace;
    let _: [fn(&Object<T>) -> bool; 3] = [Object::is_proposal, Object::is_excerpt, Object::is_fresh];
    let _: fn(Object<T>) -> T = Object::into_inner;
}

fn _policy<T: Resource>(policy: Policy, filters: impl Into<Vec<Filter>>, requests: impl Into<Vec<Requests>>) -> Policy {
    let _: [fn(Policy) -> Policy; 3] = [Policy::reads::<T>, Policy::reads_fresh::<T>, Policy::over::<T>];
    let _: [fn(Policy, Handler<Object<T>>) -> Policy; 3] = [Policy::judge, Policy::on_delete, Policy::normalize];
    let _: fn(Policy, Strs, Option<Str>, Handler<LogLine>) -> Policy = Policy::on_log::<T>;
    let _: fn(Policy, Strs, Handler<AuditEntry>) -> Policy = Policy::on_audit::<T>;
    let _: fn(&mut Scenario) -> &mut Scenario = Scenario::listed::<T>;
    let _: fn(&mut Scenario, Cause) -> &mut Scenario = Scenario::unknown::<T>;
    let judge: Handler<Object<T>> = |_, _| Ok(());
    let admit: Handler<Request<T>> = |_, _| Ok(());
    policy.judge_if::<T>(filters, judge).admit::<T>(requests, admit)
}

fn _context_reads<T: Resource, P: FromStr<Err: Display>>(cx: &Context, rule: &Rule, parameter: &Parameter, text: &str) {
    let _: Occasion = cx.occasion();
    let _: Option<&Reference> = cx.subject();
    let _: Result<Option<Object<T>>> = cx.old::<T>();
    let _: [Option<Time>; 2] = [cx.time(), cx.time_reached()];
    let _: [bool; 4] = [cx.is_creation(), cx.follows_gap(), cx.order_is_guessed(), cx.is_covered(rule)];
    let _: Result<Option<P>> = cx.parameter::<P>(parameter);
    let _: Result<Duration> = cx.duration(parameter);
    let _: Result<Option<Object<T>>, Unknown> = cx.get::<T>(Some(text), text);
    let _: Result<Option<Object<T>>, Unknown> = cx.get_fresh::<T>(Some(text), text);
    let _: Result<Vec<Object<T>>, Unknown> = cx.select::<T>(Some(text), text);
    let _: Result<Vec<Object<T>>, Unknown> = cx.select_fresh::<T>(Some(text), text);
    let _: Result<Vec<Object<T>>, Unknown> = cx.select_by_condition::<T>(Some(text), &[(text, text)]);
}

fn _context_log(cx: &Context, line: impl Display) {
    cx.log(line);
}

fn _context_writes<M: DeserializeOwned>(
    cx: &mut Context,
    rule: &Rule,
    memory: &impl Serialize,
    key: impl Into<String>,
    reason: impl Display,
) {
    let _: Option<M> = cx.recall::<M>();
    let _: Result = cx.remember(memory);
    let () = cx.forget();
    let () = cx.report(rule.finding(""));
    let () = cx.withdraw(rule, key);
    let () = cx.undecided(rule, reason);
    let () = cx.recheck_after(Duration::ZERO);
    let () = cx.normal_form(Value::Null, Vec::<Table>::new());
}

fn _text_arguments<S: Into<String>>(
    text: fn() -> S,
    rule: &Rule,
    object: &Reference,
    cells: impl Into<Vec<String>>,
) -> Finding {
    let mut table: Table = Table::new(text(), &["column"]);
    let () = table.push(cells, true);
    let finding = rule.finding(text()).key(text()).at(text(), text()).related(object, text(), text());
    finding.note(text()).help(text()).step(text(), text()).faulty_step(text(), text()).fix(Fix::new(text()))
}

const BROKEN: Rule = Rule::new("nodes/broken", Severity::Error, "A Node is broken");

fn policy() -> Policy {
    Policy::new("nodes", "0.1.0", "Finds broken Nodes").rule(BROKEN).judge(|node: &Object<Node>, cx| {
        if node.broken {
            cx.report(BROKEN.finding(format!("{} is broken", node.name())));
        }
        Ok(())
    })
}

plimsoll_sdk::export!(policy);

#[test]
fn a_policy_written_for_the_release_passes_its_test() {
    let node = |broken: bool| json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "a"}, "broken": broken});
    let mut scenario = Scenario::new(policy());
    assert!(scenario.judge(node(false)).is_clean());
    assert_eq!(scenario.judge(node(true)).rules(), ["nodes/broken"]);
}

/// Policies keep these types in their memory, and put these texts in patches and commands.
#[test]
fn serialized_forms_and_escapes_are_unchanged() {
    let time: Time = "1970-01-01T00:00:01Z".parse().unwrap();
    assert_eq!(time.micros(), 1_000_000);
    assert_eq!(json!(time), "1970-01-01T00:00:01Z");
    let reference = json!({"apiVersion": "v1", "kind": "Node", "namespace": null, "name": "a"});
    assert_eq!(json!(Node::API.reference(None, "a")), reference);
    assert_eq!(meta::escape("a/b~"), "a~1b~0");
    assert_eq!(meta::quote("a b"), "'a b'");
    assert_eq!(Occasion::default(), Occasion::Seen);
}
