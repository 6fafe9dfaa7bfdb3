groups:
  - name: plimsoll
    rules:
      - alert: PlimsollDown
        expr: absent(up{job="plimsoll"} == 1)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No Plimsoll replica answers, so writes go unreviewed.
      - alert: PlimsollFoundErrors
        expr: max by (policy, rule) (plimsoll_findings{severity="error"} or plimsoll_warn_mode_errors) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.rule }} has {{ $value }} findings."
          description: They are in the log and at the route /findings. Run `plimsoll explain {{ $labels.rule }}`.
      - alert: PlimsollKeepsDenying
        expr: sum by (rule) (rate(plimsoll_admission_findings_total{action="deny"}[5m])) > 0
        for: 1h
        labels: {severity: info}
        annotations:
          summary: A client has been retrying a write that {{ $labels.rule }} denies for an hour.
      - alert: PlimsollPolicyFailing
        # The first failure starts a series, which `increase` does not see.
        expr: >-
          sum by (policy) (increase(plimsoll_policy_failures_total[10m]) > 0
          or (plimsoll_policy_failures_total > 0 unless plimsoll_policy_failures_total offset 10m))
        labels: {severity: warning}
        annotations:
          summary: The policy {{ $labels.policy }} trapped or ran past a limit, and gave no verdict.
      - alert: PlimsollCannotLoad
        expr: max(plimsoll_load_errors) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A policy or the configuration does not load. Its last good version, if any, is serving.
          description: The route /policies gives the reason.
      - alert: PlimsollPolicyNotWorking
        expr: min by (policy, state) (plimsoll_policy_state{state=~"loaded|registered|synced"}) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The policy {{ $labels.policy }} is not {{ $labels.state }} on some replica, so writes may pass it.
          description: The route /policies gives the reason, as does the status of a Policy object.
      - alert: PlimsollEventsUnsent
        expr: max(plimsoll_unsent_events) > 0
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "{{ $value }} findings have had no Event. The leader's log says why."
      - alert: PlimsollCacheStale
        expr: max by (kind) (plimsoll_cache_age_seconds) > 300
        labels: {severity: warning}
        annotations:
          summary: The watch of {{ $labels.kind }} has been closed for over five minutes.
      - alert: PlimsollSheddingLoad
        expr: sum(rate(plimsoll_admission_decisions_total{decision="shed"}[5m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Plimsoll gets more requests than it can review.
      - alert: PlimsollSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(plimsoll_admission_duration_seconds_bucket[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One review in a hundred takes over a second.
      - alert: PlimsollHasNoAuditor
        expr: max(plimsoll_leader) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: No replica holds the Lease, so no report is written.
