-- Gives how many commits a stream has, its writer, whether its log has lost the commit at a
-- position, and the number, term and JSON of each commit after that.
local head, log = unpack(KEYS)
local after, after_term = tonumber(ARGV[2]), ARGV[3]

local found = redis.call('HMGET', head, 'commits', 'term', 'writer')
local commits, entries = tonumber(found[1] or 0), {}
local is_lost = commits < after or commits == after and (found[2] or '0') ~= after_term
if commits > after then
  for _, entry in ipairs(redis.call('XRANGE', log, ARGV[2], '+')) do
    local number, term = tonumber(string.match(entry[1], '%d+')), entry[2][2]
    if number > after then
      entries[#entries + 1] = { number, term, entry[2][4] }
    else
      is_lost = term ~= after_term
    end
  end
end
return { commits, found[3], is_lost and 1 or 0, entries }
