//! WASI that grants nothing, so that a language's runtime can start.
//!
//! Every function answers with an empty value of its type: no variables, no folders, zero for the time and for
//! every random byte, and an error for whatever can fail. Only writes succeed, and they go to the policy's log.

use wasmtime::{
    Result, StoreContextMut,
    component::{
        Linker, Resource, ResourceType, Val,
        types::{ComponentFunc, ComponentItem, Type},
    },
};

use super::{budget::ensure, imports::HostState};
use crate::policy::call::CallError;

/// Stands for every WASI resource.
struct StubResource;

const MAX_BYTES_AT_ONCE: u64 = 64 << 10;

pub(super) fn link_stubs(linker: &mut Linker<HostState>, interface: &str, import: &ComponentItem) -> Result<()> {
    let ComponentItem::ComponentInstance(items) = import else { return Ok(()) };
    let engine = linker.engine().clone();
    let mut instance = linker.instance(interface)?;
    for (name, item) in items.exports(&engine) {
        match item.ty {
            ComponentItem::Resource(_) => {
                instance.resource(name, ResourceType::host::<StubResource>(), |_, _| Ok(()))?
            }
            ComponentItem::ComponentFunc(_) => {
                let called = name.to_owned();
                instance.func_new(name, move |store, function, arguments, results| {
                    answer(store, &called, &function, arguments, results)
                })?;
            }
            _ => {}
        }
    }
    Ok(())
}

fn answer(
    mut store: StoreContextMut<HostState>,
    name: &str,
    function: &ComponentFunc,
    arguments: &[Val],
    results: &mut [Val],
) -> Result<()> {
    ensure(!name.starts_with("exit"), || "it called `exit`".into())?;
    for argument in arguments {
        if let Val::Resource(resource) = argument {
            resource.resource_drop(&mut store)?;
        }
    }
    let Some((result, result_type)) = results.first_mut().zip(function.results().next()) else { return Ok(()) };
    *result = match (name.strip_prefix("[method]output-stream."), arguments) {
        (Some("check-write"), _) => Val::Result(Ok(Some(Val::U64(MAX_BYTES_AT_ONCE).into()))),
        (Some("flush" | "blocking-flush"), _) => Val::Result(Ok(None)),
        (Some("write" | "blocking-write-and-flush"), [_, Val::List(bytes)]) => {
            let bytes: Vec<u8> =
                bytes.iter().filter_map(|value| if let Val::U8(byte) = value { Some(*byte) } else { None }).collect();
            store.data_mut().log_stream(&String::from_utf8_lossy(&bytes))?;
            Val::Result(Ok(None))
        }
        (_, [Val::U64(count)]) if name.ends_with("random-bytes") => {
            Val::List((0..MAX_BYTES_AT_ONCE.min(*count)).map(|_| Val::U8(0)).collect())
        }
        // No stub ever blocks, so every pollable is ready.
        (_, [Val::List(pollables)]) if name == "poll" => {
            for pollable in pollables {
                if let Val::Resource(resource) = pollable {
                    resource.resource_drop(&mut store)?;
                }
            }
            Val::List((0..).take(pollables.len()).map(Val::U32).collect())
        }
        _ if name == "[method]pollable.ready" => Val::Bool(true),
        _ => default_value(&mut store, &result_type)?,
    };
    Ok(())
}

fn default_value(store: &mut StoreContextMut<HostState>, of: &Type) -> Result<Val> {
    let unsupported = || CallError::Failed("it called a WASI function that has no harmless answer".into());
    store.data_mut().budget.charge_memory(0)?;
    Ok(match of {
        Type::Bool => Val::Bool(false),
        Type::U8 => Val::U8(0),
        Type::U16 => Val::U16(0),
        Type::U32 => Val::U32(0),
        Type::U64 => Val::U64(0),
        Type::S64 => Val::S64(0),
        Type::String => Val::String(String::new()),
        Type::List(_) => Val::List(Vec::new()),
        Type::Option(_) => Val::Option(None),
        Type::Flags(_) => Val::Flags(Vec::new()),
        Type::Enum(cases) => {
            let refusal = cases.names().find(|name| name.starts_with("access"));
            Val::Enum(refusal.or(cases.names().next()).ok_or_else(unsupported)?.into())
        }
        Type::Variant(cases) => {
            Val::Variant(cases.cases().find(|case| case.ty.is_none()).ok_or_else(unsupported)?.name.into(), None)
        }
        Type::Result(result) => {
            Val::Result(Err(result.err().map(|of| default_value(store, &of)).transpose()?.map(Box::new)))
        }
        Type::Tuple(items) => Val::Tuple(items.types().map(|of| default_value(store, &of)).collect::<Result<_>>()?),
        Type::Record(record) => {
            let fields = record.fields().map(|field| Ok((field.name.into(), default_value(store, &field.ty)?)));
            Val::Record(fields.collect::<Result<_>>()?)
        }
        Type::Own(_) => Val::Resource(Resource::<StubResource>::new_own(0).try_into_resource_any(store)?),
        _ => return Err(unsupported().into()),
    })
}
