apiVersion: apps/v1
kind: Deployment
metadata:
  name: tagtide-api
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: tagtide, app.kubernetes.io/component: api }
  template:
    metadata:
      labels: { app.kubernetes.io/name: tagtide, app.kubernetes.io/component: api }
    spec:
      containers:
        - name: tagtide
          args: [serve, --host, 0.0.0.0, --port, "8130", --refresh-every, never]
          ports:
            - { name: http, containerPort: 8130 }
          resources:
            requests: { cpu: 500m, memory: 2Gi }
            limits: { memory: 2Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: tagtide-api
spec:
  selector: { app.kubernetes.io/name: tagtide, app.kubernetes.io/component: api }
  ports:
    - { name: http, port: 80, targetPort: http }
