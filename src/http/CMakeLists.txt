headcount_part(http USES headcount_base headcount_formats Boost::url OpenSSL::SSL ZLIB::ZLIB)
