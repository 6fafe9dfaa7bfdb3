//! Logins, from the files and credential helpers of Docker and Podman.

use std::{env, fs::File, io::BufReader, path::PathBuf};

use docker_credential::{CredentialRetrievalError as Error, DockerCredential};

use super::address::{Address, DOCKER_HUB};

/// The user name with which registries that issue identity tokens take one as a password.
const TOKEN_USER: &str = "00000000-0000-0000-0000-000000000000";

pub(super) struct Login {
    /// A user name and a password. Without them, requests are anonymous.
    pub credentials: Option<(String, String)>,
    /// Where it came from or why there is none, in case the registry refuses it. It holds no secret.
    pub origin: String,
}

/// A file or helper that is broken does not stop an anonymous pull.
pub(super) fn login(address: &Address) -> Login {
    let servers = servers(address);
    let mut failure = None;
    for (path, server) in files().flat_map(|path| servers.iter().map(move |server| (path.clone(), server))) {
        let Ok(file) = File::open(&path) else { continue };
        let path = path.display();
        let (user, password) = match docker_credential::get_credential_from_reader(BufReader::new(file), server) {
            Ok(DockerCredential::UsernamePassword(user, password)) => (user, password),
            Ok(DockerCredential::IdentityToken(token)) => (TOKEN_USER.into(), token),
            Err(error) => {
                failure = failure.or(cause(&error).map(|cause| format!("`{path}` {cause}")));
                continue;
            }
        };
        return Login { credentials: Some((user, password)), origin: format!("the login is from `{path}`") };
    }
    Login { credentials: None, origin: failure.unwrap_or_else(|| "no login was found".into()) }
}

/// The keys under which a login may be kept, the closest first. Podman scopes one to a repository or a part of its path.
fn servers(address: &Address) -> Vec<String> {
    let mut servers = Vec::new();
    let mut scope = Some(address.repository());
    while let Some(path) = scope {
        servers.push(format!("{}/{path}", address.registry()));
        scope = path.rsplit_once('/').map(|(parent, _)| parent);
    }
    servers.extend((address.registry() == DOCKER_HUB).then(|| "https://index.docker.io/v1/".into()));
    servers.push(address.registry().into());
    servers
}

fn files() -> impl Iterator<Item = PathBuf> {
    let path = |name| env::var_os(name).map(PathBuf::from);
    let docker = path("DOCKER_CONFIG").or(env::home_dir().map(|home| home.join(".docker")));
    let config = path("XDG_CONFIG_HOME").or(env::home_dir().map(|home| home.join(".config")));
    let podman = [path("XDG_RUNTIME_DIR"), config].map(|folder| Some(folder?.join("containers/auth.json")));
    [path("REGISTRY_AUTH_FILE"), docker.map(|folder| folder.join("config.json"))].into_iter().chain(podman).flatten()
}

/// A helper's output is left out, since it may hold a secret.
fn cause(error: &Error) -> Option<&'static str> {
    match error {
        Error::NoCredentialConfigured | Error::ConfigNotFound => None,
        Error::HelperFailure { stdout, .. } if stdout.contains("credentials not found") => None,
        Error::HelperFailure { .. } | Error::MalformedHelperResponse => Some("names a credential helper that failed"),
        Error::HelperCommunicationError => Some("names a credential helper that cannot be run"),
        Error::CredentialDecodingError | Error::CredentialMismatchError => Some("holds a malformed login"),
        Error::ConfigReadError => Some("does not parse"),
    }
}
