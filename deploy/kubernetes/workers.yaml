# They share the topic's partitions, so more replicas than partitions would sit idle.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tagtide-worker
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: tagtide, app.kubernetes.io/component: worker }
  template:
    metadata:
      labels: { app.kubernetes.io/name: tagtide, app.kubernetes.io/component: worker }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "9464" }
    spec:
      containers:
        - name: tagtide
          args: [run, $(SOURCE), --refresh-every, never, --metrics, "0.0.0.0:9464"]
          ports:
            - { name: http, containerPort: 9464 }
          resources:
            requests: { cpu: 1, memory: 2Gi }
            limits: { memory: 2Gi }
