# A chain of four components on two workers. docs/reference/graphs.md has the format.
#   stormvane predict examples/graph.yaml
# As written it takes 333 tuples/s if the work spreads evenly, and 250 once round-robin puts both 2 ms components in one worker.
version: 1
name: chain
workers: 2
ackers: 0
components:
  - {id: a, cpu: 1ms}
  - {id: b, cpu: 2ms}
  - {id: c, cpu: 1ms}
  - {id: d, cpu: 2ms}
