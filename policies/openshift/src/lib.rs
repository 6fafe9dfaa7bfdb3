//! OpenShift kinds that several policies read.
