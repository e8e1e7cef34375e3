# A new release's pods wait for the Job, and the old ones serve until they are ready.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  template:
    spec:
      initContainers:
        - name: wait-for-migration
          image: agnus
          args: [agnus, migrate, --wait]
          envFrom:
            - configMapRef: {name: agnus}
            - secretRef: {name: agnus}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: home, mountPath: /var/lib/agnus}
            - {name: tmp, mountPath: /tmp}
          resources:
            requests: {cpu: 50m, memory: 256Mi}
            limits: {memory: 512Mi}
