headcount_part(access SOURCES keyring.cpp keys.cpp limiter.cpp secrets.cpp USES headcount_ingest OpenSSL::Crypto)
