#pragma once

// Every implementation of a store is listed here, and so runs that store's whole contract suite.

#include <gtest/gtest.h>

#include <optional>

#include "live/memory_store.hpp"
#include "postgres/database.hpp"
#include "redis/redis_store.hpp"
#include "sql/stores.hpp"
#include "sqlite/database.hpp"
#include "support/scratch.hpp"
#include "support/servers.hpp"

namespace headcount {

struct SqliteFile {
  std::unique_ptr<sql::Database> open() const {
    return std::make_unique<sqlite::Database>(scratch.file("headcount.db"));
  }

  Scratch scratch;
};

struct PostgresDatabase {
  std::unique_ptr<sql::Database> open() const {
    return std::make_unique<postgres::Database>(url, postgres::Database::Company::shared);
  }

  std::string url = new_postgres_database();
};

template <class Place>
struct Opened {
  Place place;
  std::unique_ptr<sql::Database> database = place.open();
};

template <class Place>
struct On : Opened<Place>, sql::Tables {
  On() : sql::Tables(*this->database) {}

  /// As a new process would find it.
  void reopen() {
    this->database.reset();
    this->database = this->place.open();
    static_cast<sql::Tables&>(*this) = sql::Tables(*this->database);
  }
};

struct InMemory {
  MemoryStore live;
};

struct InRedis {
  redis::RedisStore live{redkit::Client(redis_url(), {.prefix = new_prefix()})};
};

struct InCluster {
  redis::RedisStore live{redkit::Client(redis_cluster_url(), {.prefix = new_prefix()})};
};

using Databases = testing::Types<On<SqliteFile>, On<PostgresDatabase>>;
using LiveStores = testing::Types<InMemory, InRedis, InCluster>;

}  // namespace headcount
