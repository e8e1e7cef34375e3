# Workers and the scheduler touch a file while their loop turns.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: agnus
          startupProbe:
            exec:
              command: [sh, -c, "find /tmp/heartbeat -mmin -1 | grep -q ."]
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 60
          # Slow to give up: a worker also stops beating while Redis is away.
          livenessProbe:
            exec:
              command: [sh, -c, "find /tmp/heartbeat -mmin -1 | grep -q ."]
            periodSeconds: 30
            timeoutSeconds: 5
            failureThreshold: 8
            # A hung worker would not drain.
            terminationGracePeriodSeconds: 60
