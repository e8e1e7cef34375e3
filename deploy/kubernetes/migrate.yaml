apiVersion: batch/v1
kind: Job
metadata:
  name: agnus-migrate
spec:
  # A Job cannot be changed, so this one has to be gone before the next release is applied.
  ttlSecondsAfterFinished: 600
  template:
    metadata:
      labels: {app.kubernetes.io/component: migrate}
    spec:
      restartPolicy: Never
      containers:
        - name: agnus
          image: agnus
          args: [agnus, migrate]
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
