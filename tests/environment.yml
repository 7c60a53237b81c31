# The servers that the tests start on loopback. `make test` installs them into .servers.
name: pqflow-servers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - minio-server=2025.01.20.14.49.07
  - nodejs=26
  - openjdk=21  # The newest that Spark supports.
  - postgresql=16  # psqlodbc needs this one.
  - psqlodbc=17_00_0002
  - pyspark=4.1
  - python=3.11  # As in environment.yml, since the tests import pyspark from here.
# npm: azurite@3.38.0
# npm: @microsoft/powerquery-parser@2.0.0
