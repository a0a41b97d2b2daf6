# Tune the parameters of glosa, the nominal eco-driving policy, by evolution
job: glosa
