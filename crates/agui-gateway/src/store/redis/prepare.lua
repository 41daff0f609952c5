-- Stamps a new store, and gives the version and the signing key.
if redis.call('EXISTS', KEYS[1]) == 0 then
  redis.call('HSET', KEYS[1], 'version', ARGV[1], 'key', ARGV[2])
end
return redis.call('HMGET', KEYS[1], 'version', 'key')
