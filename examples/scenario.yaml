# A day with a morning rise. docs/reference/simulating.md has the format.
#   stormvane simulate examples/scenario.yaml --plot day.svg
version: 1
duration: 24h
step: 10s
restart: 10s
seed: 1

nodes:
  - {count: 4, cores: 4, slots: 2}

topology:
  name: orders
  workers: 2
  max_spout_pending: 500
  delay: 5ms
  source: {kind: queue, partitions: 4}
  components:
    - {id: read, tasks: 4, cpu: 20us}
    - {id: parse, executors: 1, tasks: 16, cpu: 1ms}
    - {id: store, executors: 4, tasks: 48, cpu: 200us, blocked: 6ms}

load:
  steps:
    - {at: 0h, rate: 400}
    - {at: 6h, rate: 400}
    - {at: 9h, rate: 2400}
    - {at: 13h, rate: 2000}
    - {at: 18h, rate: 1500}
    - {at: 22h, rate: 400}

noise: {load: 0.05, measurements: 0.05}
stale:
  - {from: 14h, to: 14h20m}

policies: [fixed, rate, rules]
