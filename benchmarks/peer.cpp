// Recast, Detour and DetourCrowd behind a C interface, so that peer.py can time them in our process.
// The settings are RecastDemo's, for one tile.
#include <recastnavigation/DetourCommon.h>
#include <recastnavigation/DetourCrowd.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/DetourNavMeshQuery.h>
#include <recastnavigation/Recast.h>

#include <cmath>
#include <memory>
#include <vector>

namespace {
constexpr int CORNERS = 6, LONGEST_PATH = 8192, SEARCH_NODES = 65535;
constexpr int SMALLEST_REGION = 64, MERGED_REGION = 400;  // in cells
constexpr float SNAP_REACH[3] = {1, 1, 1}, ARRIVAL_DISTANCE = 0.5f;

struct Settings { float cellSize, cellHeight, radius, height, climb, slope; };  // BakeSettings, in order
struct Place { dtPolyRef polygon = 0; float point[3]; };
template <class T> std::unique_ptr<T, void (*)(T*)> own(T* made, void (*release)(T*)) { return {made, release}; }

struct Peer {
  Settings settings;
  dtNavMesh mesh;
  dtNavMeshQuery query;
  dtQueryFilter filter;
  dtCrowd crowd;

  const dtMeshTile& tile() const { return *mesh.getTile(0); }

  Place locate(const float* point) const {
    Place place;
    dtVcopy(place.point, point);
    query.findNearestPoly(point, SNAP_REACH, &filter, &place.polygon, place.point);
    return place;
  }

  void send(int agent, const float* goal) {
    Place place = locate(goal);
    crowd.requestMoveTarget(agent, place.polygon, place.point);
  }
};

bool load(Peer& peer, rcPolyMesh& polygons, const rcPolyMeshDetail& detail) {
  std::fill_n(polygons.flags, polygons.npolys, 1);
  dtNavMeshCreateParams input{};
  input.verts = polygons.verts, input.vertCount = polygons.nverts;
  input.polys = polygons.polys, input.polyCount = polygons.npolys, input.nvp = CORNERS;
  input.polyAreas = polygons.areas, input.polyFlags = polygons.flags;
  input.detailMeshes = detail.meshes;
  input.detailVerts = detail.verts, input.detailVertsCount = detail.nverts;
  input.detailTris = detail.tris, input.detailTriCount = detail.ntris;
  input.walkableHeight = peer.settings.height, input.walkableRadius = peer.settings.radius;
  input.walkableClimb = peer.settings.climb;
  input.cs = peer.settings.cellSize, input.ch = peer.settings.cellHeight;
  input.buildBvTree = true;
  rcVcopy(input.bmin, polygons.bmin), rcVcopy(input.bmax, polygons.bmax);
  unsigned char* data;
  int size;
  if (!dtCreateNavMeshData(&input, &data, &size)) return false;
  peer.mesh.init(data, size, DT_TILE_FREE_DATA);
  peer.query.init(&peer.mesh, SEARCH_NODES);
  return true;
}
}  // namespace

extern "C" {
Peer* bake(const float* vertices, int vertexCount, const int* triangles, int count, const Settings* given) {
  const Settings s = *given;
  const int headroom = std::ceil(s.height / s.cellHeight), step = std::floor(s.climb / s.cellHeight);
  rcContext quiet(false);
  float low[3], high[3];
  int columns, rows;
  rcCalcBounds(vertices, vertexCount, low, high);
  high[1] += s.height;
  rcCalcGridSize(low, high, s.cellSize, &columns, &rows);

  auto voxels = own(rcAllocHeightfield(), rcFreeHeightField);
  std::vector<unsigned char> walkable(count);
  rcCreateHeightfield(&quiet, *voxels, columns, rows, low, high, s.cellSize, s.cellHeight);
  rcMarkWalkableTriangles(&quiet, s.slope, vertices, vertexCount, triangles, count, walkable.data());
  rcRasterizeTriangles(&quiet, vertices, vertexCount, triangles, walkable.data(), count, *voxels, step);
  rcFilterLowHangingWalkableObstacles(&quiet, step, *voxels);
  rcFilterLedgeSpans(&quiet, headroom, step, *voxels);
  rcFilterWalkableLowHeightSpans(&quiet, headroom, *voxels);

  auto floors = own(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
  rcBuildCompactHeightfield(&quiet, headroom, step, *voxels, *floors);
  voxels.reset();
  rcErodeWalkableArea(&quiet, std::ceil(s.radius / s.cellSize), *floors);
  rcBuildDistanceField(&quiet, *floors);
  rcBuildRegions(&quiet, *floors, 0, SMALLEST_REGION, MERGED_REGION);

  auto contours = own(rcAllocContourSet(), rcFreeContourSet);
  auto polygons = own(rcAllocPolyMesh(), rcFreePolyMesh);
  auto detail = own(rcAllocPolyMeshDetail(), rcFreePolyMeshDetail);
  auto peer = std::make_unique<Peer>();
  peer->settings = s;
  rcBuildContours(&quiet, *floors, 1.3f, int(12 / s.cellSize), *contours);
  bool built = rcBuildPolyMesh(&quiet, *contours, CORNERS, *polygons) &&
               rcBuildPolyMeshDetail(&quiet, *polygons, *floors, 6 * s.cellSize, s.cellHeight, *detail) &&
               load(*peer, *polygons, *detail);
  return built ? peer.release() : nullptr;
}

void release(Peer* peer) { delete peer; }

int polygon_count(Peer* peer) { return peer->tile().header->polyCount; }

// A polygon with fewer than six corners repeats its last.
void polygons(Peer* peer, float (*out)[CORNERS][3]) {
  const dtMeshTile& tile = peer->tile();
  for (int i = 0; i < tile.header->polyCount; i++)
    for (int k = 0; k < CORNERS; k++)
      dtVcopy(out[i][k], &tile.verts[3 * tile.polys[i].verts[dtMin(k, tile.polys[i].vertCount - 1)]]);
}

void snap(Peer* peer, float (*points)[3], int count) {
  for (int i = 0; i < count; i++) dtVcopy(points[i], peer->locate(points[i]).point);
}

// Snap, search and string-pull. Lengths are on the ground plan, and -1 where no path is complete.
void path_lengths(Peer* peer, const float (*starts)[3], const float (*goals)[3], int count, float* lengths) {
  static dtPolyRef corridor[LONGEST_PATH];
  static float corners[LONGEST_PATH][3];
  for (int i = 0; i < count; i++) {
    Place start = peer->locate(starts[i]), goal = peer->locate(goals[i]);
    int steps = 0, turns = 0;
    if (start.polygon && goal.polygon)
      peer->query.findPath(start.polygon, goal.polygon, start.point, goal.point, &peer->filter, corridor, &steps,
                           LONGEST_PATH);
    lengths[i] = -1;
    if (steps == 0 || corridor[steps - 1] != goal.polygon) continue;
    peer->query.findStraightPath(start.point, goal.point, corridor, steps, corners[0], nullptr, nullptr, &turns,
                                 LONGEST_PATH);
    lengths[i] = 0;
    for (int k = 1; k < turns; k++) lengths[i] += dtVdist2D(corners[k - 1], corners[k]);
  }
}

void start_crowd(Peer* peer, const float (*routes)[2][3], int count, float speed, int avoid) {
  const float radius = peer->settings.radius;
  peer->crowd.init(count, radius, &peer->mesh);
  dtObstacleAvoidanceParams cheapest = *peer->crowd.getObstacleAvoidanceParams(0);  // RecastDemo's "low"
  cheapest.velBias = 0.5f, cheapest.adaptiveDivs = 5, cheapest.adaptiveRings = 2, cheapest.adaptiveDepth = 1;
  peer->crowd.setObstacleAvoidanceParams(0, &cheapest);
  dtCrowdAgentParams agent{};
  agent.radius = radius, agent.height = peer->settings.height;
  agent.maxAcceleration = 8, agent.maxSpeed = speed;
  agent.collisionQueryRange = 12 * radius, agent.pathOptimizationRange = 30 * radius;
  if (avoid)
    agent.updateFlags =
        DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO | DT_CROWD_OBSTACLE_AVOIDANCE;
  for (int i = 0; i < count; i++) peer->send(peer->crowd.addAgent(routes[i][0], &agent), routes[i][1]);
}

// Agents walk to and fro; `heading` is the end that each is making for. Returns the arrivals.
int run_crowd(Peer* peer, const float (*routes)[2][3], int* heading, int count, int ticks, float dt,
              float (*positions)[3]) {
  int arrivals = 0;
  while (ticks-- > 0) {
    peer->crowd.update(dt, nullptr);
    for (int i = 0; i < count; i++) {
      dtVcopy(positions[i], peer->crowd.getAgent(i)->npos);
      if (dtVdist2DSqr(positions[i], routes[i][heading[i]]) >= dtSqr(ARRIVAL_DISTANCE)) continue;
      arrivals++;
      heading[i] = 1 - heading[i];
      peer->send(i, routes[i][heading[i]]);
    }
  }
  return arrivals;
}
}
