# A controller that can be read: one weight for each lane's queue and stage, solved by least squares
job: linear
scenario: crossroads
decision_s: 10
detection_m: 100
reuse: 8
minibatch: 128
lr: 0.01
horizon_s: 15
target_every: 10
validations: 5
