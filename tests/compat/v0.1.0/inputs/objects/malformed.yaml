apiVersion: test.example/v1
kind: Puppet
metadata: [
