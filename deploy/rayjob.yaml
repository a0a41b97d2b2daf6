# A study on Kubernetes, for KubeRay 1.6 or later: kubectl apply -f deploy/rayjob.yaml. See docs/clusters.md.
# It needs the image from deploy/Dockerfile, and a ReadWriteMany volume claim named greenband-runs.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: greenband
spec:
  entrypoint: greenband tune signals scenario=corridor repeats=8 cpus=16 wait_s=600 --address auto --out /runs/sweep
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: "2.61.0"
    authOptions:
      mode: token  # KubeRay makes the secret, and gives it to every pod
    headGroupSpec:
      serviceType: ClusterIP  # the dashboard is reachable only inside the cluster, and only with the token
      enableIngress: false
      rayStartParams:
        num-cpus: "0"
      template: &pod
        spec:
          containers:
            - name: ray
              image: greenband:0.1.0
              resources:
                requests: {cpu: "8", memory: 16Gi}
                limits: {cpu: "8", memory: 16Gi}
              volumeMounts:
                - {name: runs, mountPath: /runs}
          volumes:
            - name: runs
              persistentVolumeClaim: {claimName: greenband-runs}
    workerGroupSpecs:
      - groupName: workers
        replicas: 2
        minReplicas: 2
        maxReplicas: 2
        rayStartParams: {}
        template: *pod
