# docs/monitoring.md says how to scrape, and which labels these expect.
groups:
  - name: inquest-nodes
    rules:
      - alert: InquestNodeFault
        expr: inquest_node_healthy == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.node }} fails a check. Run `inquest check` there."
      - alert: InquestNodeNotChecked
        expr: inquest_check_status{status="could_not_look"} == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The check {{ $labels.check }} cannot look at {{ $labels.node }}."
  - name: inquest-runs
    rules:
      - alert: InquestProposalWaits
        expr: max by (job) (inquest_server_incidents{state="proposed"}) > 0
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "A proposal waits for a decision on the dashboard."
      - alert: InquestLeftPaused
        expr: max by (job) (inquest_server_paused) == 1
        for: 45m
        labels: {severity: warning}
        annotations:
          summary: "All acting is paused, so no fault is taken out."
  - name: inquest-itself
    rules:
      - alert: InquestTargetDown
        expr: up{job=~"inquest.*"} == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} of {{ $labels.job }} does not answer."
      - alert: InquestAgentStuck
        expr: time() - inquest_last_poll_timestamp_seconds > 600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The agent on {{ $labels.node }} answers, but has not run its checks for ten minutes."
      - alert: InquestAgentLosesEvidence
        expr: increase(inquest_history_write_errors_total[30m]) > 0 or increase(inquest_kernel_records_lost_total[30m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "The agent on {{ $labels.node }} could not read or keep all of the kernel log."
      - alert: InquestNoLeader
        expr: sum by (job) (inquest_server_leader) == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "No replica of {{ $labels.job }} watches or acts."
      - alert: InquestPartFails
        expr: inquest_server_part_up == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "On {{ $labels.instance }}, {{ $labels.part }} fails. The server's log says why."
      - alert: InquestOverloaded
        expr: sum by (job) (rate(inquest_server_requests_total{code=~"429|503"}[10m])) / sum by (job) (rate(inquest_server_requests_total[10m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} turns requests away, and agents keep their reports for later."
      - alert: InquestDiagnosesLate
        expr: max by (job) (inquest_server_judgement_delay_seconds) > 300
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Runs wait over five minutes for their diagnosis."
      - alert: InquestRecordingsPileUp
        expr: max by (job) (inquest_server_staged_bytes) > 5e9
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Over 5 GB of recordings wait in the database for the object store."
