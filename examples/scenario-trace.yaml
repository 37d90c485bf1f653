# Months of a recorded load, at about 60 executors at its peak.
#   stormvane simulate examples/scenario-trace.yaml --trace nyc_taxi.csv --plot taxi.svg
# The scale suits a trace that peaks near 30,000, such as nyc_taxi.csv of the Numenta Anomaly Benchmark.
version: 1
step: 30s
restart: 10s

nodes:
  - {count: 6, cores: 4, slots: 2}

topology:
  name: rides
  workers: 2
  max_spout_pending: 500
  delay: 5ms
  source: {kind: queue, partitions: 4}
  components:
    - {id: read, tasks: 4, cpu: 20us}
    - {id: locate, executors: 5, tasks: 24, cpu: 300us, blocked: 2700us}
    - {id: price, executors: 11, tasks: 48, cpu: 500us, blocked: 6500us}
    - {id: store, executors: 7, tasks: 32, cpu: 200us, blocked: 4300us}

load: {trace: trace.csv, scale: 0.1}

policies: [fixed, rate]
expect:
  rate: {min_demand_met_percent: 99, min_saving_percent: 40}
