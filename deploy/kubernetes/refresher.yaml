# A second replica would stand by, and take the lease over when the first dies.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tagtide-refresher
spec:
  replicas: 1
  selector:
    matchLabels: { app.kubernetes.io/name: tagtide, app.kubernetes.io/component: refresher }
  template:
    metadata:
      labels: { app.kubernetes.io/name: tagtide, app.kubernetes.io/component: refresher }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "9464" }
    spec:
      containers:
        - name: tagtide
          args: [refresh, --every, 30s, --metrics, "0.0.0.0:9464"]
          ports:
            - { name: http, containerPort: 9464 }
          resources:
            requests: { cpu: 2, memory: 4Gi }
            limits: { memory: 4Gi }
