# Scrape /metrics of every Nimbus host's optimizer, with one job for each Storm cluster and "stormvane" in its name.
groups:
  - name: stormvane
    rules:
      - alert: StormvaneDown
        expr: up{job=~".*stormvane.*"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The optimizer at {{ $labels.instance }} does not answer. Run `stormvane doctor` there."
      - alert: StormvaneNoLeader
        expr: max by (job) (stormvane_leader) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No optimizer gets rounds. Nimbus is down, or its shim cannot reach the optimizer."
      - alert: StormvaneFallingBack
        expr: increase(stormvane_fallbacks_total[10m]) > 3
        labels: {severity: warning}
        annotations:
          summary: "Rounds at {{ $labels.instance }} end without a valid plan. Nimbus's log has the cause."
      - alert: StormvaneSlowRounds
        expr: histogram_quantile(0.9, sum by (job, instance, le) (rate(stormvane_round_seconds_bucket[15m]))) > 2.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Rounds take over half of the default stormvane.timeout.ms, so searches are cut short."
      - alert: StormvaneStoreFailing
        expr: stormvane_store_working == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "History and costs are not being saved at {{ $labels.instance }}. `stormvane status` says why."
      - alert: StormvanePluginNotRunning
        expr: stormvane_plugin_running == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Plugin {{ $labels.plugin }} cannot be asked. `stormvane plugin list` says why."
      - alert: StormvaneHostCommandFailed
        expr: stormvane_host_command_failed == 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.host }} could not be released or woken. `stormvane status` has the command's output."
      - alert: StormvaneDrainStuck
        expr: stormvane_drain_workers_left > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.host }} still has workers an hour into its drain."
      - alert: StormvaneActionUndone
        expr: stormvane_action{stage="reverted"} == 1
        labels: {severity: info}
        annotations:
          summary: "A change to {{ $labels.topology }} did harm and was undone. See `stormvane history`."
      - alert: StormExecutorsWaiting
        expr: stormvane_topology_executors_waiting > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.topology }} has executors without a worker. `stormvane explain` says what they lack."
      - alert: StormWorkerCrashLoop
        expr: stormvane_worker_crash_loop == 1
        labels: {severity: critical}
        annotations:
          summary: "A worker of {{ $labels.topology }} keeps crashing on {{ $labels.host }}."
      - alert: StormTopologySaturated
        expr: stormvane_topology_saturated == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.topology }} has no time to spare. `stormvane explain` names the bottleneck."
      - alert: StormTuplesFailing
        expr: stormvane_topology_failed_per_second > 0.05 * stormvane_topology_tuples_per_second
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over 5% of the tuples of {{ $labels.topology }} fail."
      - alert: StormNodeHot
        expr: stormvane_node_cores_used / stormvane_node_cores > 0.9
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.host }} uses over 90% of its CPU."
      - alert: StormResultsLost
        expr: stormvane_component_lost + stormvane_component_loss_alarms > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.component }} of {{ $labels.topology }} has, or may have, lost results. Storm's UI has its errors."
