# Months of a recorded load on 18 nodes, of which consolidation keeps only as many on as it needs.
#   stormvane simulate examples/scenario-energy.yaml --trace nyc_taxi.csv --plot nodes.svg
# The costs suit nyc_taxi.csv of the Numenta Anomaly Benchmark: its peak of 39,197 takes 90% of every node.
version: 1
step: 1m
restart: 10s
wake: 5m

nodes:
  - {count: 18, cores: 2, slots: 12}

topology:
  name: rides
  workers: 36
  max_spout_pending: 500
  delay: 5ms
  components:
    - {id: read, executors: 36, cpu: 200us}
    - {id: price, executors: 36, cpu: 8ms}

settings:
  stormvane.power.idle.watts: 100
  stormvane.power.peak.watts: 200
  stormvane.consolidate.spare.nodes: 1

load: {trace: trace.csv, scale: 0.1}

policies: [consolidate, consolidate-reactive]
expect:
  consolidate: {min_demand_met_percent: 99, min_energy_saving_percent: 30, less_overloaded_than: consolidate-reactive}
