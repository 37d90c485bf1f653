# Nimbus and supervisors, on the image of ops/docker/Dockerfile. It expects a ZooKeeper at the name zookeeper.
# The probes ask Storm, not the optimizer: the shim restarts that by itself, and schedules without it meanwhile.
apiVersion: v1
kind: ConfigMap
metadata: {name: storm}
data:
  storm.yaml: |
    storm.zookeeper.servers: [zookeeper]
    nimbus.seeds: [nimbus-0.nimbus]
    storm.local.dir: /data
    storm.log.dir: /logs

    storm.scheduler: io.stormvane.StormvaneScheduler
    nimbus.topology.validator: io.stormvane.StormvaneValidator
    topology.auto.task.hooks: [io.stormvane.MetricsHook]
    stormvane.reports.address: "0.0.0.0:7628"
---
apiVersion: v1
kind: Service
metadata: {name: nimbus}
spec:
  clusterIP: None
  # Storm's daemons look their own names up as they start.
  publishNotReadyAddresses: true
  selector: {app: nimbus}
  ports:
    - {name: thrift, port: 6627}
    - {name: reports, port: 7628}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: nimbus}
spec:
  serviceName: nimbus
  replicas: 1
  selector:
    matchLabels: {app: nimbus}
  template:
    metadata:
      labels: {app: nimbus}
    spec:
      automountServiceAccountToken: false
      # The pod's first process then reaps what a daemon leaves behind.
      shareProcessNamespace: true
      # Otherwise each mount would open the optimizer's tokens to the group.
      securityContext: {runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000, fsGroupChangePolicy: OnRootMismatch}
      containers:
        - name: nimbus
          image: stormvane
          imagePullPolicy: IfNotPresent
          args: [storm, nimbus]
          securityContext: {allowPrivilegeEscalation: false}
          ports:
            - {name: thrift, containerPort: 6627}
            - {name: reports, containerPort: 7628}
          resources:
            requests: {cpu: "2", memory: 3Gi}
            limits: {cpu: "2", memory: 3Gi}
          startupProbe: {tcpSocket: {port: thrift}, periodSeconds: 5, failureThreshold: 60}
          readinessProbe: {tcpSocket: {port: thrift}}
          livenessProbe: {tcpSocket: {port: thrift}, failureThreshold: 6}
          volumeMounts:
            - {name: conf, mountPath: /conf, readOnly: true}
            - {name: data, mountPath: /data}
      volumes:
        - name: conf
          configMap: {name: storm}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
---
apiVersion: v1
kind: Service
metadata: {name: supervisor}
spec:
  clusterIP: None
  # Storm's daemons look their own names up as they start.
  publishNotReadyAddresses: true
  selector: {app: supervisor}
  ports:
    - {name: thrift, port: 6628}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: supervisor}
spec:
  serviceName: supervisor
  replicas: 2
  selector:
    matchLabels: {app: supervisor}
  template:
    metadata:
      labels: {app: supervisor}
    spec:
      automountServiceAccountToken: false
      # The pod's first process then reaps what a daemon leaves behind.
      shareProcessNamespace: true
      # Otherwise each mount would open the optimizer's tokens to the group.
      securityContext: {runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000, fsGroupChangePolicy: OnRootMismatch}
      containers:
        - name: supervisor
          image: stormvane
          imagePullPolicy: IfNotPresent
          args: [storm, supervisor, -c, supervisor.cpu.capacity=200, -c, supervisor.memory.capacity.mb=4096]
          securityContext: {allowPrivilegeEscalation: false}
          ports:
            - {name: thrift, containerPort: 6628}
          resources:
            requests: {cpu: "2", memory: 5Gi}
            limits: {cpu: "2", memory: 5Gi}
          startupProbe: {tcpSocket: {port: thrift}, periodSeconds: 5, failureThreshold: 60}
          readinessProbe: {tcpSocket: {port: thrift}}
          livenessProbe: {tcpSocket: {port: thrift}, failureThreshold: 6}
          volumeMounts:
            - {name: conf, mountPath: /conf, readOnly: true}
            - {name: data, mountPath: /data}
      volumes:
        - name: conf
          configMap: {name: storm}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
