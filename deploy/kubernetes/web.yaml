apiVersion: apps/v1
kind: Deployment
metadata:
  name: agnus-web
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/component: web}
  template:
    metadata:
      labels: {app.kubernetes.io/component: web}
    spec:
      containers:
        - name: agnus
          image: agnus
          args: [agnus, web, --bind, "0.0.0.0:8000"]
          ports:
            - {name: http, containerPort: 8000}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          lifecycle:
            # Requests still arrive for a moment, and a forge does not resend a refused webhook.
            preStop:
              exec:
                command: [sleep, "10"]
          resources:
            requests: {cpu: 250m, memory: 384Mi}
            limits: {memory: 1Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: agnus-web
spec:
  selector: {app.kubernetes.io/component: web}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: agnus-web
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/component: web}
