# Two at once, as during a rollout, run no job twice.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: agnus-scheduler
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/component: scheduler}
  template:
    metadata:
      labels: {app.kubernetes.io/component: scheduler}
    spec:
      containers:
        - name: agnus
          image: agnus
          args: [agnus, scheduler]
          resources:
            requests: {cpu: 50m, memory: 256Mi}
            limits: {memory: 512Mi}
