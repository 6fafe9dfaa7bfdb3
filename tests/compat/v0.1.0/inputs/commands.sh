# One command on each line. Its exit code is frozen. $FROZEN loads the frozen components and no others.

# Exit codes, and their order.
plimsoll check $FROZEN objects/clean.yaml
plimsoll check $FROZEN objects/error.yaml objects/undecided.yaml
plimsoll check $FROZEN objects/failing.yaml objects/error.yaml
plimsoll check $FROZEN objects/malformed.yaml objects/error.yaml
plimsoll check $FROZEN objects/missing.yaml
plimsoll check $FROZEN objects/undecided.yaml
plimsoll check --no-bundled objects/clean.yaml
plimsoll check --no-such-flag
plimsoll --version

# Thresholds.
plimsoll check $FROZEN objects/warning.yaml
plimsoll check $FROZEN objects/warning.yaml --fail-on warning
plimsoll check $FROZEN objects/warning.yaml --fail-on=note
plimsoll check $FROZEN objects/error.yaml --fail-on never
plimsoll check $FROZEN objects/undecided.yaml --allow-undecided

# Inputs and formats.
plimsoll check $FROZEN - < objects/error.yaml
plimsoll check $FROZEN --each --trace objects/clean.yaml objects/error.yaml
plimsoll check $FROZEN objects/error.yaml -o sarif | grep -F '"2.1.0"'
plimsoll check $FROZEN objects/error.yaml -o junit | grep -F '<testsuites'
plimsoll check $FROZEN objects/error.yaml -o github | grep '^::error '
plimsoll check $FROZEN objects/error.yaml -o html | grep -iF '<!doctype html'

# Flags that repeat, or take a list.
plimsoll check $FROZEN objects/error.yaml --only puppet/meek,puppet/shy --only 'contract/*'
plimsoll check $FROZEN objects/error.yaml --skip puppet/shy,puppet/said --skip 'contract/*'
plimsoll check $FROZEN objects/opt-in.yaml --enable contract/spare,puppet/shy --enable puppet/meek
plimsoll check $FROZEN objects/error.yaml --set word=a=b --set greeting=hi | grep -F 'a=b from'
plimsoll check --no-bundled --policies components/puppet.wasm --policies components/every-import.wasm objects/error.yaml
plimsoll check examples/cpms-recreate-loop --only cpms/recreate-loop --openshift-version 4.19
plimsoll check examples/cpms-recreate-loop --only cpms/recreate-loop --openshift-version 4.20.1
plimsoll check examples/upgrade-blocked --only 'upgrade/*' --set target=4.20 --fail-on never

# The spelling of times and sizes.
plimsoll check $FROZEN objects/clean.yaml --max-evaluation-time 5000ms --max-evaluation-memory 1GiB --max-evaluation-output 16Mi --max-kept-memory 512
plimsoll check $FROZEN objects/clean.yaml --max-evaluation-time 1h --max-object-size 64KiB --max-nesting 9 --max-alias-expansion 2
plimsoll check $FROZEN objects/clean.yaml --max-archive-size 1536B --max-archive-depth 1 --max-request-size 1MiB
plimsoll check $FROZEN objects/clean.yaml --max-component-size 1KiB

# Where the configuration and the cache come from.
plimsoll check $FROZEN objects/opt-in.yaml
plimsoll check $FROZEN objects/opt-in.yaml --config config/plimsoll.yaml
PLIMSOLL_CONFIG=config/plimsoll.yaml plimsoll check $FROZEN objects/opt-in.yaml
cd config && plimsoll check --no-bundled --policies ../components ../objects/opt-in.yaml
PLIMSOLL_CACHE=$PWD/own-cache plimsoll policy inspect --no-bundled components/every-import.wasm && test -d own-cache
PLIMSOLL_CACHE= XDG_CACHE_HOME=$PWD/xdg plimsoll policy inspect --no-bundled components/every-import.wasm && test -d xdg/plimsoll

# The log's level, and colours.
plimsoll watch $FROZEN --config config/plimsoll.yaml --kubeconfig missing 2>&1 | grep WARN
PLIMSOLL_LOG=error plimsoll watch $FROZEN --config config/plimsoll.yaml --kubeconfig missing 2>&1 | grep WARN
CLICOLOR_FORCE=1 plimsoll check $FROZEN objects/error.yaml | grep -F '[0m'
CLICOLOR_FORCE=1 NO_COLOR=1 plimsoll check $FROZEN objects/error.yaml | grep -F '[0m'

# The other commands.
plimsoll fix $FROZEN objects/fixable.yaml
cp objects/fixable.yaml fixed.yaml && plimsoll fix $FROZEN --write fixed.yaml && grep -F 'act: rest' fixed.yaml
plimsoll normalize $FROZEN objects/config-map.yaml
plimsoll explain
plimsoll explain $FROZEN puppet/said
plimsoll explain $FROZEN puppet/unknown
plimsoll manifests $FROZEN -n gate --url https://127.0.0.1:8443
plimsoll completions bash
plimsoll policy list
plimsoll policy inspect mcn
plimsoll policy new fresh && test -f fresh/Cargo.toml
plimsoll policy cut $FROZEN objects/error.yaml --rule 'puppet/*' --object 'Puppet stage/error' --name cut > cut.yaml && plimsoll policy test --policies components cut.yaml
ln -s "$(command -v plimsoll)" oc-plimsoll && ./oc-plimsoll check --help | grep -F 'oc plimsoll check'
ln -s "$(command -v plimsoll)" kubectl-plimsoll && ./kubectl-plimsoll check --help | grep -F 'kubectl plimsoll check'

# Policy tests: every key of the format, and every import of the contract.
plimsoll policy test --policies components policy-tests/every-key.yaml
plimsoll policy test --policies components/every-import.wasm policy-tests/contract.yaml
plimsoll policy test --policies components policy-tests/every-key.yaml --case admit --show-log -o junit
plimsoll policy test --policies components policy-tests/files/failing-case.yaml
plimsoll policy test --policies components policy-tests/files/warning.yaml
