# The image for deploy/rayjob.yaml. From the project's root: docker build -f deploy/Dockerfile -t greenband:0.1.0 .
FROM rayproject/ray:2.61.0-py311-cpu

RUN sudo apt-get update && sudo apt-get install -y libgl1 libxext6 libxrender1 libatomic1
RUN pip install --no-cache-dir --no-deps torch==2.13.0+cpu --index-url https://download.pytorch.org/whl/cpu

COPY --chown=ray pyproject.toml constraints.txt README.md LICENSE source/
COPY --chown=ray greenband source/greenband
RUN pip install --no-cache-dir --constraint source/constraints.txt ./source

ENV RAY_USAGE_STATS_ENABLED=0
