# Storm's official image with Stormvane's files, for Nimbus and supervisors alike. It holds no setting and no secret.
# In the unpacked archive: docker build -f ops/docker/Dockerfile -t stormvane .
ARG STORM_VERSION=2.8.3

FROM storm:${STORM_VERSION} AS files
RUN --mount=type=bind,target=/stormvane /stormvane/bin/stormvane install --files-only --apply

FROM eclipse-temurin:25-jdk AS sample-jar
RUN --mount=type=bind,target=/stormvane --mount=type=bind,from=files,source=/apache-storm,target=/apache-storm \
    javac --release 17 -proc:none -cp '/apache-storm/lib/*:/apache-storm/lib-common/*' -d /sample/classes /stormvane/ops/docker/Sample.java \
    && jar -cf /sample/sample.jar -C /sample/classes .

FROM files AS sample
COPY --from=sample-jar /sample/sample.jar /sample/
USER 1000:1000

FROM files AS stormvane
# As root, the image's entrypoint would try to take over a read-only storm.yaml.
USER 1000:1000
