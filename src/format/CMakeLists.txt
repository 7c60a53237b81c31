find_package(hwy REQUIRED)
find_package(Snappy REQUIRED)
find_package(Arrow REQUIRED)
find_package(Parquet REQUIRED)
find_package(simdjson REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
find_package(pugixml REQUIRED)
find_package(LibXml2 REQUIRED)
find_library(PQFLOW_LIBZIP zip REQUIRED)
find_library(PQFLOW_ISAL isal REQUIRED)

pqflow_deferred(
  SOURCES arrow/stream_reader.cc parquet/arrow_columns.cc parquet/chunk_decoder.cc parquet/chunk_facts.cc parquet/flat_type.cc
          parquet/metadata_writer.cc parquet/page_reader.cc parquet/plain_decoder.cc
  LIBRARIES Parquet::parquet_shared Arrow::arrow_shared Snappy::snappy)
pqflow_layer(format hwy::hwy Snappy::snappy simdjson::simdjson
             nlohmann_json::nlohmann_json ZLIB::ZLIB pugixml::pugixml LibXml2::LibXml2 ${PQFLOW_LIBZIP} ${PQFLOW_ISAL})
set_source_files_properties(parquet/metadata_writer.cc PROPERTIES COMPILE_DEFINITIONS PQFLOW_VERSION="${PROJECT_VERSION}")
pqflow_tight_loops(arrow/array_builder.cc parquet/chunk_decoder.cc parquet/chunk_encoder.cc parquet/plain_decoder.cc)
