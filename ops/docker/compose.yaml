# In the unpacked archive: docker compose -f ops/docker/compose.yaml up --build
name: stormvane

x-storm: &storm
  build: {context: ../.., dockerfile: ops/docker/Dockerfile}
  volumes:
    - ./storm.yaml:/conf/storm.yaml:ro

services:
  zookeeper:
    image: zookeeper:3.9
    volumes:
      - zookeeper:/data
      - zookeeper-log:/datalog

  nimbus:
    <<: *storm
    hostname: nimbus
    command: [storm, nimbus]
    # It reaps an optimizer that has outlived its Nimbus.
    init: true
    depends_on: [zookeeper]
    ports: ["127.0.0.1:7627:7627"]
    volumes:
      - ./storm.yaml:/conf/storm.yaml:ro
      - nimbus:/data
    healthcheck:
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/6627"]
      interval: 5s
      start_period: 2m

  supervisor:
    <<: *storm
    command: [storm, supervisor]
    init: true
    depends_on:
      nimbus: {condition: service_healthy}

  sample:
    <<: *storm
    build: {context: ../.., dockerfile: ops/docker/Dockerfile, target: sample}
    command: [storm, jar, /sample/sample.jar, Sample]
    depends_on:
      nimbus: {condition: service_healthy}

volumes:
  zookeeper:
  zookeeper-log:
  nimbus:
