# For `promtool test rules`: each alert with series that must fire it, and with like ones that must not.
rule_files: [../../deploy/monitoring/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'inquest_node_healthy{node="n1"}', values: 0x60}
    alert_rule_test:
      - eval_time: 1h
        alertname: InquestNodeFault
        exp_alerts:
          - exp_labels: {severity: critical, node: n1}
            exp_annotations: {summary: "n1 fails a check. Run `inquest check` there."}
  - interval: 1m
    input_series:
      - {series: 'inquest_node_healthy{node="n1"}', values: 1x60}
    alert_rule_test:
      - eval_time: 1h
        alertname: InquestNodeFault
  - interval: 1m
    input_series:
      - {series: 'inquest_check_status{node="n1", check="gpu_driver", status="could_not_look"}', values: 1x60}
    alert_rule_test:
      - eval_time: 1h
        alertname: InquestNodeNotChecked
        exp_alerts:
          - exp_labels: {severity: warning, node: n1, check: gpu_driver, status: could_not_look}
            exp_annotations: {summary: "The check gpu_driver cannot look at n1."}
  - interval: 1m
    input_series:
      - {series: 'inquest_check_status{node="n1", check="gpu_driver", status="could_not_look"}', values: 0x60}
    alert_rule_test:
      - eval_time: 1h
        alertname: InquestNodeNotChecked
  - interval: 1m
    input_series:
      - {series: 'inquest_server_incidents{job="inquest-server", instance="a", state="proposed"}', values: 1x60}
    alert_rule_test:
      - eval_time: 1h
        alertname: InquestProposalWaits
        exp_alerts:
          - exp_labels: {severity: info, job: inquest-server}
            exp_annotations: {summary: "A proposal waits for a decision on the dashboard."}
  - interval: 1m
    input_series:
      - {series: 'inquest_server_incidents{job="inquest-server", instance="a", state="proposed"}', values: 0x60}
    alert_rule_test:
      - eval_time: 1h
        alertname: InquestProposalWaits
  - interval: 1m
    input_series:
      - {series: 'inquest_server_paused{job="inquest-server", instance="a"}', values: 1x60}
    alert_rule_test:
      - eval_time: 1h
        alertname: InquestLeftPaused
        exp_alerts:
          - exp_labels: {severity: warning, job: inquest-server}
            exp_annotations: {summary: "All acting is paused, so no fault is taken out."}
  - interval: 1m
    input_series:
      - {series: 'inquest_server_paused{job="inquest-server", instance="a"}', values: 1x20 0x40}
    alert_rule_test:
      - eval_time: 1h
        alertname: InquestLeftPaused
  - interval: 1m
    input_series:
      - {series: 'up{job="inquest-server", instance="a"}', values: 0x60}
    alert_rule_test:
      - eval_time: 1h
        alertname: InquestTargetDown
        exp_alerts:
          - exp_labels: {severity: warning, job: inquest-server, instance: a}
            exp_annotations: {summary: "a of inquest-server does not answer."}
  - interval: 1m
    input_series:
      - {series: 'up{job="inquest-server", instance="a"}', values: 1x60}
    alert_rule_test:
      - eval_time: 1h
        alertname: InquestTargetDown
  - interval: 1m
    input_series:
      - {series: 'inquest_last_poll_timestamp_seconds{node="n1"}', values: 0x60}
    alert_rule_test:
      - eval_time: 1h
        alertname: InquestAgentStuck
        exp_alerts:
          - exp_labels: {severity: warning, node: n1}
            exp_annotations: {summary: "The agent on n1 answers, but has not run its checks for ten minutes."}
  - interval: 1m
    input_series:
      - {series: 'inquest_last_poll_timestamp_seconds{node="n1"}', values: 0+60x60}
    alert_rule_test:
      - eval_time: 1h
        alertname: InquestAgentStuck
  - interval: 1m
    input_series:
      - {series: 'inquest_history_write_errors_total{node="n1"}', values: 0+1x60}
    alert_rule_test:
      - eval_time: 1h
        alertname: InquestAgentLosesEvidence
        exp_alerts:
          - exp_labels: {severity: warning, node: n1}
            exp_annotations: {summary: "The agent on n1 could not read or keep all of the kernel log."}
  - interval: 1m
    input_series:
      - {series: 'inquest_history_write_errors_total{node="n1"}', values: 5x60}
    alert_rule_test:
      - eval_time: 1h
        alertname: InquestAgentLosesEvidence
  - interval: 1m
    input_series:
      - {series: 'inquest_server_leader{job="inquest-server", instance="a"}', values: 0x60}
      - {series: 'inquest_server_leader{job="inquest-server", instance="b"}', values: 0x60}
    alert_rule_test:
      - eval_time: 1h
        alertname: InquestNoLeader
        exp_alerts:
          - exp_labels: {severity: critical, job: inquest-server}
            exp_annotations: {summary: "No replica of inquest-server watches or acts."}
  - interval: 1m
    input_series:
      - {series: 'inquest_server_leader{job="inquest-server", instance="a"}', values: 0x60}
      - {series: 'inquest_server_leader{job="inquest-server", instance="b"}', values: 1x60}
    alert_rule_test:
      - eval_time: 1h
        alertname: InquestNoLeader
  - interval: 1m
    input_series:
      - {series: 'inquest_server_part_up{job="inquest-server", instance="a", part="records"}', values: 0x60}
    alert_rule_test:
      - eval_time: 1h
        alertname: InquestPartFails
        exp_alerts:
          - exp_labels: {severity: warning, job: inquest-server, instance: a, part: records}
            exp_annotations: {summary: "On a, records fails. The server's log says why."}
  - interval: 1m
    input_series:
      - {series: 'inquest_server_part_up{job="inquest-server", instance="a", part="records"}', values: 1x60}
    alert_rule_test:
      - eval_time: 1h
        alertname: InquestPartFails
  - interval: 1m
    input_series:
      - {series: 'inquest_server_requests_total{job="inquest-server", instance="a", code="200"}', values: 0+100x60}
      - {series: 'inquest_server_requests_total{job="inquest-server", instance="a", code="429"}', values: 0+10x60}
    alert_rule_test:
      - eval_time: 1h
        alertname: InquestOverloaded
        exp_alerts:
          - exp_labels: {severity: warning, job: inquest-server}
            exp_annotations: {summary: "inquest-server turns requests away, and agents keep their reports for later."}
  - interval: 1m
    input_series:
      - {series: 'inquest_server_requests_total{job="inquest-server", instance="a", code="200"}', values: 0+100x60}
      - {series: 'inquest_server_requests_total{job="inquest-server", instance="a", code="429"}', values: 0+1x60}
    alert_rule_test:
      - eval_time: 1h
        alertname: InquestOverloaded
  - interval: 1m
    input_series:
      - {series: 'inquest_server_judgement_delay_seconds{job="inquest-server", instance="a"}', values: 400x60}
    alert_rule_test:
      - eval_time: 1h
        alertname: InquestDiagnosesLate
        exp_alerts:
          - exp_labels: {severity: warning, job: inquest-server}
            exp_annotations: {summary: "Runs wait over five minutes for their diagnosis."}
  - interval: 1m
    input_series:
      - {series: 'inquest_server_judgement_delay_seconds{job="inquest-server", instance="a"}', values: 1x60}
    alert_rule_test:
      - eval_time: 1h
        alertname: InquestDiagnosesLate
  - interval: 1m
    input_series:
      - {series: 'inquest_server_staged_bytes{job="inquest-server", instance="a"}', values: 6000000000x60}
    alert_rule_test:
      - eval_time: 1h
        alertname: InquestRecordingsPileUp
        exp_alerts:
          - exp_labels: {severity: warning, job: inquest-server}
            exp_annotations: {summary: "Over 5 GB of recordings wait in the database for the object store."}
  - interval: 1m
    input_series:
      - {series: 'inquest_server_staged_bytes{job="inquest-server", instance="a"}', values: 1000x60}
    alert_rule_test:
      - eval_time: 1h
        alertname: InquestRecordingsPileUp
