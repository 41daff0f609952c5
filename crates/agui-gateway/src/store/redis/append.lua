-- Adds commits to a stream's log if they follow it and this node is its writer. Gives 1 if so.
local head, log, index, owned, channel = unpack(KEYS)
local publish, stream, node, after, after_term, term, now, has_owner, is_checkpoint, notice =
  unpack(ARGV, 1, 10)
local last = string.format('%d', after + #ARGV - 10)

local found = redis.call('HMGET', head, 'commits', 'term', 'writer')
local commits, last_term, writer = found[1] or '0', found[2] or '0', found[3] or node
if commits == last and last_term == term then
  -- A repeat, after a lost answer. It writes, so that WAIT has something of this connection's.
  redis.call('HSET', head, 'term', term)
  return 1
end
if commits ~= after or last_term ~= after_term or writer ~= node then
  return 0
end

for place = 11, #ARGV do
  redis.call('XADD', log, string.format('%d-0', after + place - 10), 't', term, 'c', ARGV[place])
end
if is_checkpoint == '1' then
  redis.call('XTRIM', log, 'MAXLEN', 1)
end
redis.call('HSET', head, 'commits', last, 'term', term)
redis.call('ZADD', index, now, stream)
if after == '0' then
  redis.call('PERSIST', head)
  if has_owner == '1' then
    redis.call('SADD', owned, stream)
  end
end
redis.call(publish, channel, notice)
return 1
